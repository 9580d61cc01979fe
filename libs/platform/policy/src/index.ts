export { CALLER_RULES, type Authority } from './authority.js';
export type { Credentials, TokenScope } from './credentials.js';
export { WHOLE_TARGET, type Decision, type Target } from './decision.js';
export { PolicyOptions } from './options.js';
export { Policy } from './policy.js';
export type { PolicyRule, PolicyRules } from './rule-book.js';
export { NoPolicyAnswer } from './remote-checks.js';
