export { NovaEventsModule } from './nova-events.module.js';
export { OvnPortStatusModule } from './ovn-port-status.module.js';
export { whyNovaIsNotTold } from './nova-relay.js';
