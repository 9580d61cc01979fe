export { LocalSwitch, type Plug } from './local-switch.js';
export { Namespace, type Launch, type Route } from './namespace.js';
export { OvsOptions } from './options.js';
export { ProgramFailed, run, type RunOptions } from './programs.js';
export { Registration, type AgentKind } from './registration.js';
