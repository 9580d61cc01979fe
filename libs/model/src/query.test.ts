import { precompiled, sql } from '@deuteron/platform/database';
import { selectFrom } from './query.js';

const ports = selectFrom('ports').select('id');
const conditionOf = (query) => sql`${query}`.text.replace(/^.*? where (.*)\)$/, '$1').replaceAll('`', '');

it('keeps text as text', () => {
  expect(conditionOf(ports.where('name', '=', "x' OR '1' = '1\\"))).toBe("name = 'x\\' OR \\'1\\' = \\'1\\\\'");
  expect(() => conditionOf(ports.where('name', '=', { name: 1 }))).toThrow('an object is not a value');
});

it('matches nothing with an empty list', () => {
  expect(conditionOf(ports.where('id', 'in', []))).toBe('id in (NULL)');
});

it('brackets a condition in text, so that its OR cannot escape an AND', () => {
  expect(conditionOf(ports.where(sql`1 OR 2`).where('name', '=', 'a'))).toBe("(1 OR 2) and name = 'a'");
});

it.each([
  [ports.where('device_owner', '=', 'a'), "device_owner = BINARY 'a'"],
  [ports.where('ports.device_owner', 'not like', 'a%'), "ports.device_owner not like BINARY 'a%'"],
  [ports.where('project_id', 'in', ['a', 'b']), "project_id in (BINARY 'a', 'b')"],
  [ports.whereRef('project_id', '<>', 'device_id'), 'project_id <> BINARY device_id'],
  [ports.where('device_id', 'in', ports), 'BINARY device_id in (select id from ports)'],
  [ports.where('project_id', 'is', null), 'project_id is null'],
  [ports.where('name', 'in', ['a']), "name in ('a')"],
])('compares exactly what policy does, and nothing else: %#', (query, condition) => {
  expect(conditionOf(query)).toBe(condition);
});

it('fills a precompiled query as it would have been built', () => {
  const build = (ids, owner) =>
    ports.where('id', 'in', ids).where('device_owner', '=', owner).where('name', '=', owner);
  const owner = "\x000\0 ' $& ?";

  for (const ids of [[], ['a'], ['a', "b'"]]) {
    expect(`(${precompiled(build)(ids, owner).text})`).toBe(sql`${build(ids, owner)}`.text);
  }
});
