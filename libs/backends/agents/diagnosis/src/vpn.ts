import {
  checkRouterWiring,
  checkVpnMessages,
  fault,
  ok,
  type Context,
  type Finding,
  type Step,
  type Vpn,
} from '@deuteron/core/diagnosis';
import { storedObject } from '@deuteron/model';
import { hostingOf, hostNames } from './hosting.js';
import { outboxStep } from './outbox.js';

async function checkExtension(context: Context, routerId: string): Promise<Finding | undefined> {
  const active = (await hostingOf(context, routerId))?.active ?? [];
  const lacking = active.filter(({ configurations }) => {
    const { extensions } = storedObject(configurations);
    return Array.isArray(extensions) && !extensions.includes('vpnaas');
  });
  if (lacking.length === 0) return active.length > 0 ? ok(`the L3 agent of ${hostNames(active)} runs it`) : undefined;
  const remedy = 'Add vpnaas to [agent] extensions there, and restart the agent.';
  return fault('no_agent', `the L3 agent of ${hostNames(lacking)} lacks the extension vpnaas`, remedy);
}

export function vpnSteps(context: Context, vpn: Vpn): Step[] {
  const { router_id } = vpn.service;
  return [
    outboxStep(context, [router_id]),
    ['router', () => checkRouterWiring(context, router_id)],
    ['agent', () => checkExtension(context, router_id)],
    ['outbox', () => checkVpnMessages(context, vpn)],
  ];
}
