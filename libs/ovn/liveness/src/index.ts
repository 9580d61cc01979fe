export { AgentReportsModule } from './agent-reports.module.js';
export { OvnLivenessModule } from './ovn-liveness.module.js';
export { NODE_AGENTS, type NodeAgentKind } from './registry.js';
