export { CATALOG } from './catalog.js';
export { hostsOf } from './gateways/hosting.js';
export { hostChangeOf, routersOn } from './gateways/priorities.js';
export { movesOf, rebalancePlanOf, type RebalancePlan, type StayReason } from './gateways/rebalancing.js';
export { measureUnhostedGateways } from './gateways/unhosted.js';
export { CloudOptions, TRANSLATION_OPTIONS } from './options.js';
export { StaleMacBindings } from './routers/mac-bindings.js';
export { matchOf } from './security/match.js';
