export { PortStatusModule } from './port-status.module.js';
