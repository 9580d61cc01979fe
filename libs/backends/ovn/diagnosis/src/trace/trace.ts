import { reportOf, type Report } from '../chain.js';
import type { Cloud } from '../cloud.js';
import { checkPortWiring } from '../explain/port.js';
import { checkTunnelWiring } from '../explain/vpn.js';
import { lookUpProject } from '../projects.js';
import { addressesOf, findDestination, findSource, startAtPort, startOutside } from './ends.js';
import { Journey } from './journey.js';
import type { Packet, Probe } from './packet.js';

export interface TraceQuestion {
  readonly from: string;
  readonly to: string;
  readonly probe: Probe;
  readonly project?: string;
}

export interface Trace extends Report {
  readonly from: string;
  readonly to: string;
  readonly packet: Packet;
  readonly passes: boolean;
  readonly ovn_trace: readonly string[];
}

/** A port or a gateway that is out of order does not end the trace: the rules and routes beyond it are still of interest. */
export function trace(cloud: Cloud, question: TraceQuestion): Promise<Trace> {
  cloud.connect();
  return cloud.read(async (session) => {
    const look = { cloud, session };
    const project = question.project && (await lookUpProject(cloud.config, session, question.project));
    const from = await findSource(look, question.from, project);
    const to = await findDestination(look, question.to, project);
    const sent = { ...question.probe, ...addressesOf(from, to) };
    await cloud.ovn.whenReady();
    const { packet, finding, entry, tunnel } = from.port
      ? await startAtPort(look, from.port, sent)
      : await startOutside(look, to, sent, project);

    const journey = new Journey(look, packet, to.port);
    if (from.port) journey.tell('port', await checkPortWiring(look, from.port.id));
    journey.tell('source', finding);
    if (tunnel) journey.tell('tunnel', await checkTunnelWiring(look, tunnel.id));
    if (entry) await journey.travel(entry);
    const report = reportOf(journey.links);
    return {
      from: from.label,
      to: to.label,
      packet,
      passes: report.fault === null,
      ...report,
      ovn_trace: journey.outputs,
    };
  });
}
