import { isDeepStrictEqual } from 'node:util';
import { isRecord, type JsonSchema } from '../types/index.js';
import type { Attribute, Item } from './definition.js';
import type { Shape } from './shape.js';

/** The members of a free-form object have no rules of their own. */
function membersUsed({ type }: Attribute, value: unknown): Set<string> {
  const objects: unknown[] = Array.isArray(value) ? value : type.schema.properties ? [value] : [];
  return new Set(objects.filter(isRecord).flatMap((object) => Object.keys(object)));
}

function membersOf({ items, properties }: JsonSchema): string[] {
  return isRecord(items) ? membersOf(items) : Object.keys(isRecord(properties) ? properties : {});
}

/** Every rule that `rulesFor` can name for an attribute, whether or not it has a default of its own. */
export function attributeRules(shape: Shape): string[] {
  return (['create', 'update'] as const).flatMap((verb) =>
    [...shape.attributes].flatMap(([name, attribute]) => {
      if (!attribute.policy || !attribute[verb]) return [];
      const rule = `${shape.rule(verb)}:${name}`;
      return [rule, ...membersOf(attribute.type.schema).map((member) => `${rule}:${member}`)];
    }),
  );
}

/** The rules that a create or an update must pass: its own, and those of the guarded attributes that it sets. */
export function rulesFor(shape: Shape, verb: 'create' | 'update', body: Item): string[] {
  const action = shape.rule(verb);
  const rules = [action];
  for (const [name, value] of Object.entries(body)) {
    const attribute = shape.attributes.get(name);
    if (!attribute?.policy || value === undefined) continue;
    if (verb === 'create' && isDeepStrictEqual(value, shape.defaults[name])) continue;
    rules.push(
      `${action}:${name}`,
      ...[...membersUsed(attribute, value)].map((member) => `${action}:${name}:${member}`),
    );
  }
  return rules;
}
