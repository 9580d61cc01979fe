import * as fc from 'fast-check';
import { permits } from './access-rules.js';

const covers = (pattern, path) =>
  permits([{ service: 'network', method: 'GET', path: pattern }], 'network', { method: 'GET', path });

it.each([
  ['/v2.0/ports', '/v2.0/ports?name=a/b', true],
  ['/v2.0/ports', '/v2x0/ports', false],
  ['/v2.0/ports/{id}', '/v2.0/ports/1', true],
  ['/v2.0/ports/*', '/v2.0/ports/', false],
  ['/v2.0/ports/*', '/v2.0/ports/1/tags', false],
  ['/v2.0/**', '/v2.0/ports/1/tags', true],
  [`${'**a'.repeat(70)}b`, 'a'.repeat(2000), false],
])('matches paths by segment and wildcard (case %#)', (pattern, path, expected) => {
  expect(covers(pattern, path)).toBe(expected);
});

it('matches as the equivalent regular expression does', async () => {
  const parts = { a: 'a', '/': '/', '{id}': '[^/]+', '*a': '[^/]+a', '**/': '.*/' };
  const patterns = fc.array(fc.constantFrom(...Object.keys(parts)), { maxLength: 4 });
  const paths = fc.string({ unit: fc.constantFrom('a', 'b', '/'), maxLength: 6 });
  const agrees = (pattern, path) =>
    covers(pattern.join(''), path) === new RegExp(`^${pattern.map((part) => parts[part]).join('')}$`).test(path);
  await fc.assert(fc.property(patterns, paths, agrees), { seed: 1, numRuns: 2000 });
});
