export { agentBandwidth } from './agent-bandwidth.js';
