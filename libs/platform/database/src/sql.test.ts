import { allOf, anyOf, identifier, isAmong, sql } from './sql.js';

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

it('compares a list exactly for the columns that policy does, and no others', () => {
  expect(isAmong(identifier('project_id'), 'project_id', ['a', 'b']).text).toBe("`project_id` IN (BINARY 'a', 'b')");
  expect(isAmong(sql`t.dpd_action`, 'dpd_action', ['a']).text).toBe("t.dpd_action IN ('a')");
});
