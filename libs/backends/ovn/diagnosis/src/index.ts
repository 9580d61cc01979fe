export { explain, type Explanation } from './explain/explain.js';
export { checkRouterWiring } from './explain/router.js';
export { OvnCloud } from './ovn-cloud.js';
export { checkOvnServers } from './ovn-servers.js';
export { serviceOf, type Probe } from './trace/packet.js';
export { trace, type Trace, type TraceQuestion } from './trace/trace.js';
