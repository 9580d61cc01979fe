import {
  checkPortWiring,
  checkTunnelWiring,
  lookUpProject,
  reportOf,
  type Diagnoses,
  type Report,
} from '@deuteron/core/diagnosis';
import type { OvnCloud } from '../ovn-cloud.js';
import { addressesOf, findDestination, findSource, startAtPort, startOutside } from './ends.js';
import { PacketPath } from './packet-path.js';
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
export function trace(cloud: OvnCloud, diagnoses: Diagnoses, question: TraceQuestion): Promise<Trace> {
  cloud.connect();
  return cloud.read(async (session) => {
    const context = { cloud, session, diagnoses };
    const project = question.project && (await lookUpProject(cloud.config, session, question.project));
    const from = await findSource(context, question.from, project);
    const to = await findDestination(context, question.to, project);
    const sent = { ...question.probe, ...addressesOf(from, to) };
    await cloud.ovn.whenReady();
    const { packet, finding, entry, tunnel } = from.port
      ? await startAtPort(context, from.port, sent)
      : await startOutside(context, to, sent, project);

    const path = new PacketPath(context, packet, to.port);
    if (from.port) path.add('port', await checkPortWiring(context, from.port.id));
    path.add('source', finding);
    if (tunnel) path.add('tunnel', await checkTunnelWiring(context, tunnel.id));
    if (entry) await path.travel(entry);
    const report = reportOf(path.links);
    return {
      from: from.label,
      to: to.label,
      packet,
      passes: report.fault === null,
      ...report,
      ovn_trace: path.outputs,
    };
  });
}
