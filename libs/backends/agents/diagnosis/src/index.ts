export { AGENTS_DIAGNOSIS } from './agents-diagnosis.js';
export { ROUTER_TROUBLES, troubledRouters } from './hosting.js';
