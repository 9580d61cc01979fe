import { WHOLE_TARGET, type Authority, type Target } from '@deuteron/platform/policy';
import { ApiError, PolicyNotAuthorized } from './errors.js';

const isOwnerKey = (key: string): boolean => /(?:^|:)project_id$/.test(key);

/** The keys of the target that stand in the way, found by asking the rule about the object without each of them. */
function obstacles(authority: Authority, rule: string, target: Target): string[] {
  const decision = authority.decide(rule);
  if (typeof decision === 'boolean') return [];
  const cleared = (key: string): unknown => (isOwnerKey(key) ? authority.credentials.project_id : undefined);
  const passesWithout = (keys: string[]): boolean =>
    decision({ ...target, ...Object.fromEntries(keys.map((key) => [key, cleared(key)])) });
  const suspects = [...decision.reads].filter((key) => target[key] !== undefined && target[key] !== cleared(key));
  const decisive = suspects.filter((key) => passesWithout([key]));
  if (decisive.length > 0) return decisive;
  if (!passesWithout(suspects)) return [];
  return suspects.reduce((needed, key) => {
    const others = needed.filter((each) => each !== key);
    return passesWithout(others) ? others : needed;
  }, suspects);
}

/** Names no value, since the caller may not be allowed to read it. */
function describe(key: string): string {
  if (!isOwnerKey(key)) return `of its '${key}'`;
  const holder = key.split(':').at(-2)?.replace('ext_', '').replaceAll('_', ' ');
  return `${holder === undefined ? 'it' : `its ${holder}`} belongs to another project`;
}

/** The 403 for a rule. It blames the token's scope, the object or the caller's roles, whichever is the cause. */
export function refusal(authority: Authority, rule: string, target: Target): ApiError {
  const [action = '', ...attribute] = rule.split(':');
  const deed = action.replaceAll('_', ' ') + (attribute.length > 0 ? ` with '${attribute.join(':')}'` : '');
  if (!authority.inScope(rule)) {
    return new ApiError(
      403,
      'InvalidScope',
      `The token's scope does not allow you to ${deed}: use a project-scoped token.`,
    );
  }
  const decision = authority.decide(rule);
  // Looking for the obstacle would send the server objects that do not exist.
  if (typeof decision !== 'boolean' && decision.reads.has(WHOLE_TARGET))
    return new PolicyNotAuthorized(
      `You may not ${deed} here: ${rule} is disallowed by policy, which may ask another server.`,
    );
  const keys = obstacles(authority, rule, target);
  const cause =
    keys.length > 0
      ? keys.map((key) => `because ${describe(key)}`).join(' and ')
      : `with your roles (${authority.credentials.roles.join(', ') || 'none'})`;
  const advice = keys.flatMap((key) => authority.remedyFor(rule, key) ?? []);
  return new PolicyNotAuthorized(
    [`You may not ${deed} here ${cause}: ${rule} is disallowed by policy.`, ...advice].join(' '),
  );
}
