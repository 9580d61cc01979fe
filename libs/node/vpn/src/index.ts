export { VpnAgentModule } from './vpn-agent.module.js';
