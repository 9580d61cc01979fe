export { OvnCloud } from './ovn-cloud.js';
export { ovnDiagnosis } from './ovn-diagnosis.js';
export { serviceOf, type Probe } from './trace/packet.js';
export { trace, type Trace, type TraceQuestion } from './trace/trace.js';
