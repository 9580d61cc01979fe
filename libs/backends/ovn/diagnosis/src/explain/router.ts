import { ok, type Finding, type Router, type Step } from '@deuteron/core/diagnosis';
import { routerName, routerPortName } from '@deuteron/ovn-schema';
import { compareWithNorthbound, northdIsBehind, outboxStep, revisionOf, type Context } from './common.js';
import { checkGateway } from './gateway.js';

async function checkNorthbound(context: Context, router: Router): Promise<Finding> {
  const [row] = await context.cloud.ovn.northbound.where('Logical_Router', [['name', '==', routerName(router.id)]]);
  const keys = [`router:${router.id}`, ...router.ports.map(({ id }) => `port:${id}`)];
  return compareWithNorthbound(context, keys, 'the logical router', row, await revisionOf(context, router));
}

async function checkSouthbound({ cloud }: Context, { ports }: Router): Promise<Finding | undefined> {
  if (ports.length === 0) return undefined;
  const conditions = ports.map(({ id }) => ['logical_port', '==', routerPortName(id)] as const);
  const bindings = await cloud.ovn.southbound.where('Port_Binding', conditions);
  const missing = ports.find(({ id }) => !bindings.some(({ logical_port }) => logical_port === routerPortName(id)));
  return missing
    ? northdIsBehind(`the port on network ${missing.network}`)
    : ok('ovn-northd has made its port bindings');
}

export function routerDeliverySteps(context: Context, router: Router): Step[] {
  return [
    outboxStep(context, [router.id, ...router.ports.map(({ id }) => id)]),
    ['northbound', () => checkNorthbound(context, router)],
    ['southbound', () => checkSouthbound(context, router)],
  ];
}

export function routerWiringSteps(context: Context, router: Router): Step[] {
  return router.gateways.map(({ id }): Step => ['gateway', () => checkGateway(context, router.id, id)]);
}
