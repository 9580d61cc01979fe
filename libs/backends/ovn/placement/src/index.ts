export { ovnBandwidth } from './bandwidth.js';
