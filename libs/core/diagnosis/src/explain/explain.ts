import { setTimeout as sleep } from 'node:timers/promises';
import { belongsToServer } from '@deuteron/model';
import type { Context, Diagnoses } from '../backend-diagnosis.js';
import { reportOf, walk, type Cause, type Report, type Step } from '../chain.js';
import type { Cloud } from '../cloud.js';
import { lookUp, type Kind, type Match } from '../lookup.js';
import { lookUpProject } from '../projects.js';
import { checkSetAside } from '../set-aside.js';
import { floatingIpSteps, loadFloatingIp } from './floating-ip.js';
import { checkNova, type NovaObstacle } from './nova.js';
import { loadPort, portSteps, type Port } from './port.js';
import { loadRouter, routerSteps } from './router.js';
import { loadVpn, vpnSteps } from './vpn.js';

export interface ExplainQuestion {
  readonly kind: Kind;
  readonly text: string;
  readonly project?: string;
  readonly whyNovaIsNotTold: () => Promise<NovaObstacle>;
}

export interface Explanation extends Match, Report {
  readonly kind: Kind;
  readonly status: string | null;
}

type Chain = (context: Context, id: string) => Promise<{ status: string | null; steps: Step[]; relatedIds: string[] }>;

function chainOf<T extends { status: string | null }>(
  load: (context: Context, id: string) => Promise<T>,
  stepsOf: (context: Context, object: T) => Step[] | Promise<Step[]>,
  /** The other objects under whose ids something may be set aside for this one. */
  relatedIdsOf: (object: T) => string[] = () => [],
): Chain {
  return async (context, id) => {
    const object = await load(context, id);
    return { status: object.status, steps: await stepsOf(context, object), relatedIds: relatedIdsOf(object) };
  };
}

function chainFor({ kind, whyNovaIsNotTold }: ExplainQuestion): Chain {
  const portAndNova = async (context: Context, port: Port): Promise<Step[]> => [
    ...(await portSteps(context, port)),
    ['nova', async () => checkNova(context, port, await whyNovaIsNotTold())],
  ];
  const chains: Record<Kind, Chain> = {
    port: chainOf(loadPort, portAndNova, (port) => (belongsToServer(port) ? [`server ${port.device_id}`] : [])),
    router: chainOf(loadRouter, routerSteps),
    floatingip: chainOf(loadFloatingIp, floatingIpSteps),
    vpn: chainOf(loadVpn, vpnSteps, ({ service }) => [service.router_id]),
  };
  return chains[kind];
}

/** A change in progress causes these faults too, so they are reported only if a second check finds them. */
const TRANSIENT_CAUSES: readonly (Cause | undefined)[] = [
  'outbox_waiting',
  'northbound_differs',
  'northd_behind',
  'gateway_unclaimed',
  'status_behind',
  'nova_unreachable',
];
const RECHECK_MS = 1000;

export async function explain(cloud: Cloud, diagnoses: Diagnoses, question: ExplainQuestion): Promise<Explanation> {
  const { kind, text, project } = question;
  cloud.bus().catch(() => undefined);
  for (const each of diagnoses.all) each.connect?.();
  // This link is listed only when it is broken. It comes last, since existing objects work without the bus.
  const busStep: Step = ['bus', () => cloud.bus().then(() => undefined)];
  const checkOnce = () =>
    cloud.read(async (session) => {
      const context = { cloud, session, diagnoses };
      const match = await lookUp(session, kind, text, project && (await lookUpProject(cloud.config, session, project)));
      const { status, steps, relatedIds } = await chainFor(question)(context, match.id);
      const { links } = await walk([...steps, busStep]);
      // It shows also after a broken link, since a name is published whether or not its port works.
      const setAside = await checkSetAside(session, [match.id, ...relatedIds]);
      return { kind, ...match, status, ...reportOf([...links, ...setAside]) };
    });
  const first = await checkOnce();
  return TRANSIENT_CAUSES.includes(first.fault?.cause) ? sleep(RECHECK_MS).then(checkOnce) : first;
}
