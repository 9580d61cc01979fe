export { PortStatusModule } from './port-status.module.js';
export { whyNovaIsNotTold } from './nova-relay.js';
