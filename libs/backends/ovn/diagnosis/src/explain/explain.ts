import { setTimeout as sleep } from 'node:timers/promises';
import { walk, type Cause, type Report, type Step } from '../chain.js';
import type { Cloud } from '../cloud.js';
import { lookUp, type Kind, type Match } from '../lookup.js';
import { lookUpProject } from '../projects.js';
import { busStep, type Look } from './common.js';
import { floatingIpSteps, loadFloatingIp } from './floating-ip.js';
import { loadPort, portSteps } from './port.js';
import { loadRouter, routerSteps } from './router.js';
import { loadVpn, vpnSteps } from './vpn.js';

export interface Explanation extends Match, Report {
  readonly kind: Kind;
  readonly status: string | null;
}

type Chain = (look: Look, id: string) => Promise<{ status: string | null; steps: Step[] }>;

function chainOf<T extends { status: string | null }>(
  load: (look: Look, id: string) => Promise<T>,
  stepsOf: (look: Look, object: T) => Step[] | Promise<Step[]>,
): Chain {
  return async (look, id) => {
    const object = await load(look, id);
    return { status: object.status, steps: await stepsOf(look, object) };
  };
}

const CHAINS: Record<Kind, Chain> = {
  port: chainOf(loadPort, portSteps),
  router: chainOf(loadRouter, routerSteps),
  floatingip: chainOf(loadFloatingIp, floatingIpSteps),
  vpn: chainOf(loadVpn, vpnSteps),
};

/** A change that is on its way looks like one of these, so they count only if a second look finds them too. */
const FLEETING: readonly (Cause | undefined)[] = [
  'outbox_waiting',
  'northbound_differs',
  'northd_behind',
  'gateway_unclaimed',
  'status_behind',
  'nova_unreachable',
];
const SECOND_LOOK_MS = 1000;

export async function explain(cloud: Cloud, kind: Kind, text: string, project?: string): Promise<Explanation> {
  cloud.connect();
  const lookOnce = () =>
    cloud.read(async (session) => {
      const look = { cloud, session };
      const match = await lookUp(session, kind, text, project && (await lookUpProject(cloud.config, session, project)));
      const { status, steps } = await CHAINS[kind](look, match.id);
      return { kind, ...match, status, ...(await walk([...steps, busStep(look)])) };
    });
  const first = await lookOnce();
  return FLEETING.includes(first.fault?.cause) ? sleep(SECOND_LOOK_MS).then(lookOnce) : first;
}
