import { setTimeout as sleep } from 'node:timers/promises';
import {
  checkSetAside,
  lookUp,
  lookUpProject,
  reportOf,
  walk,
  type Cause,
  type Kind,
  type Match,
  type Report,
  type Step,
} from '@deuteron/core/diagnosis';
import { belongsToServer } from '@deuteron/model';
import type { OvnCloud } from '../ovn-cloud.js';
import { busStep, type Context } from './common.js';
import { floatingIpSteps, loadFloatingIp } from './floating-ip.js';
import { loadPort, portSteps } from './port.js';
import { loadRouter, routerSteps } from './router.js';
import { loadVpn, vpnSteps } from './vpn.js';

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

const CHAINS: Record<Kind, Chain> = {
  port: chainOf(loadPort, portSteps, (port) => (belongsToServer(port) ? [`server ${port.device_id}`] : [])),
  router: chainOf(loadRouter, routerSteps),
  floatingip: chainOf(loadFloatingIp, floatingIpSteps),
  vpn: chainOf(loadVpn, vpnSteps, ({ service }) => [service.router_id]),
};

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

export async function explain(cloud: OvnCloud, kind: Kind, text: string, project?: string): Promise<Explanation> {
  cloud.connect();
  const checkOnce = () =>
    cloud.read(async (session) => {
      const context = { cloud, session };
      const match = await lookUp(session, kind, text, project && (await lookUpProject(cloud.config, session, project)));
      const { status, steps, relatedIds } = await CHAINS[kind](context, match.id);
      const { links } = await walk([...steps, busStep(context)]);
      // It shows also after a broken link, since a name is published whether or not its port works.
      const setAside = await checkSetAside(session, [match.id, ...relatedIds]);
      return { kind, ...match, status, ...reportOf([...links, ...setAside]) };
    });
  const first = await checkOnce();
  return TRANSIENT_CAUSES.includes(first.fault?.cause) ? sleep(RECHECK_MS).then(checkOnce) : first;
}
