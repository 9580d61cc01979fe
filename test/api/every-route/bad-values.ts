/** Values that no schema of their kind admits, and the places in a body where each can go. */
import { resolve } from './calls.ts';

const BAD_TEXT = ['nul\0', 'half \ud83d', 'x'.repeat(70_000), [], { a: 1 }];
const BAD_VALUES = {
  string: [...BAD_TEXT, 'party 🎉'],
  integer: ['many', 2 ** 60, -(2 ** 60), 1.5, [], {}],
  boolean: ['perhaps', 7, [], {}],
  array: [7, true, { a: 1 }, [[[]]]],
  object: ['text', 7, [1]],
};

/** Each place as the attribute that it is in, the values to try, and a way to put one into a valid body. */
export function* placesIn(schema, attribute) {
  const { type, properties = {}, items } = resolve(schema);
  if (attribute)
    yield {
      attribute,
      values: attribute === 'tags' && type === 'string' ? BAD_TEXT : (BAD_VALUES[type] ?? BAD_TEXT),
      put: (_, value) => value,
    };
  if (items)
    for (const place of placesIn(items, attribute))
      yield { ...place, put: (valid, value) => [place.put(valid?.[0], value)] };
  for (const [name, member] of Object.entries(properties)) {
    const isWrapper = !attribute && resolve(member).properties && Object.keys(properties).length === 1;
    for (const place of placesIn(member, attribute ?? (isWrapper ? undefined : name))) {
      yield { ...place, put: (valid, value) => ({ ...valid, [name]: place.put(valid?.[name], value) }) };
    }
  }
}
