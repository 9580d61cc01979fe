export { LivenessModule } from './liveness.module.js';
export { NODE_AGENTS, type NodeAgentKind } from './registry.js';
