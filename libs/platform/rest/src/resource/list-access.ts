import type { Decision } from '@deuteron/platform/policy';
import type { Caller } from '../caller.js';
import { PolicyNotAuthorized } from '../errors.js';
import type { Item } from './definition.js';
import type { ListRequest } from './list-request.js';
import type { Query } from './query.js';
import type { Resource } from './resource.js';

/** What policy leaves of a request for a list. */
export interface ListAccess {
  readonly filters: Query['filters'];
  /** Whether an object that SQL found may be listed. Absent when all may. */
  readonly admits?: (item: Item) => boolean;
  /** The attributes that `admits` looks at. */
  readonly reads: readonly string[];
}

function refuse(use: string, rule: string): Error {
  return new PolicyNotAuthorized(
    `You may not ${use}, since you may not read it on every object: ${rule} is disallowed by policy.`,
  );
}

/**
 * A filter or an order tells the caller about the attribute that it uses, so it needs the rule to read that. Where the
 * rule depends on the object, a filter matches only the objects that pass it. Gives nothing if no object may be read.
 */
export function listAccess(resource: Resource, caller: Caller, asked: ListRequest): ListAccess | undefined {
  const { shape } = resource;
  const readable = caller.authority.decide(shape.rule('get'));
  if (readable === false) return undefined;
  const ruleOf = (attribute: string): string => `${shape.rule('get')}:${attribute}`;

  // The links of a page show the key.
  for (const name of [...asked.sort.map((key) => key.name), ...(asked.limit === undefined ? [] : [shape.key])]) {
    if (resource.mayRead(caller, name) !== true) throw refuse(`sort or page by '${name}'`, ruleOf(name));
  }

  const onlyOwn = asked.filters.project_id?.every((id) => id !== '' && id === caller.projectId) ?? false;
  const decisions: Decision[] = [readable];
  const filters = Object.entries(asked.filters).filter(([name]) => {
    const { reveals: attribute = name, impliedBy, searchableByOwner } = shape.filters.get(name) ?? {};
    if (searchableByOwner && onlyOwn) return true;
    const decision = resource.mayRead(caller, attribute);
    if (decision === false && impliedBy && asked.filters[impliedBy]?.includes('') === false) return false;
    if (decision === false) throw refuse(`filter by '${name}'`, ruleOf(attribute));
    decisions.push(decision);
    return true;
  });

  const tests = decisions.filter((decision) => typeof decision !== 'boolean');
  return {
    filters: Object.fromEntries(filters),
    admits: tests.length > 0 ? (item) => tests.every((test) => test(item)) : undefined,
    reads: tests.flatMap((test) => [...test.reads]),
  };
}
