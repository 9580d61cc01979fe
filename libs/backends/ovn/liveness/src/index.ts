export * from './liveness.js';
export { NODE_AGENTS, type NodeAgentKind } from './registry.js';
export * from './southbound-survey.js';
