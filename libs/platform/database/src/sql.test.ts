import { allOf, anyOf, identifier, sql } from './sql.js';

it('keeps text as text', () => {
  expect(sql`name = ${"x' OR '1' = '1\\"}`.text).toBe("name = 'x\\' OR \\'1\\' = \\'1\\\\'");
  expect(identifier('a`; DROP').text).toBe('`a``; DROP`');
});

it('does not take an object for SQL', () => {
  expect(() => sql`${{ text: 'DROP TABLE ports' }}`).toThrow();
});

it('spreads lists, and matches nothing with an empty one', () => {
  expect(sql`IN (${[1, 'a', null, sql`NOW()`]})`.text).toBe("IN (1, 'a', NULL, NOW())");
  expect(sql`IN (${[]})`.text).toBe('IN (NULL)');
});

it('brackets conditions, so that an OR cannot escape an AND', () => {
  expect(allOf([sql`a OR b`, anyOf([sql`c`, sql`d`])]).text).toBe('(a OR b) AND (((c) OR (d)))');
  expect([allOf([]).text, anyOf([]).text]).toEqual(['TRUE', 'FALSE']);
});

it.each([
  [sql`p.device_owner = ${'a'}`, "p.device_owner = BINARY 'a'"],
  [sql`device_owner NOT LIKE 'network:%'`, "device_owner NOT LIKE BINARY 'network:%'"],
  [sql`device_id <> CONCAT(${'a'}, id)`, "device_id <> BINARY CONCAT('a', id)"],
  [sql`a.project_id = b.project_id`, 'a.project_id = BINARY b.project_id'],
  [sql`project_id NOT IN (SELECT DISTINCT x FROM y)`, 'project_id NOT IN (SELECT DISTINCT BINARY x FROM y)'],
  [sql`${identifier('project_id')} IN (${['a', 'b']})`, "`project_id` IN (BINARY 'a', 'b')"],
  [sql`${sql`(t.target_project)`} IN (${['a']})`, "(t.target_project) IN (BINARY 'a')"],
  [sql`dpd_action = ${'a'} AND ${'b'} = project_id`, "dpd_action = 'a' AND 'b' = project_id"],
  [sql`name = ${'device_id = x'} OR ${'device_id'} = name`, "name = 'device_id = x' OR 'device_id' = name"],
])('compares exactly what policy does, and nothing else: %#', (statement, text) => {
  expect(statement.text).toBe(text);
});
