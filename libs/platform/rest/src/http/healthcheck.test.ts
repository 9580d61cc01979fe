import { tmpdir } from 'node:os';
import { Config } from '@deuteron/platform/runtime';
import { Healthcheck } from './healthcheck.js';

const configured = (option) => new Healthcheck(Config.fromText(`[healthcheck]\n${option}`));

it('answers only the allowed sources', () => {
  const healthcheck = configured('allowed_source_ranges = 192.0.2.0/24, 2001:db8::1');
  const sources = ['192.0.2.7', '::ffff:192.0.2.7', '2001:db8::1', '198.51.100.7', '2001:db8::2'];

  expect(sources.map((source) => healthcheck.admits(source, {}))).toEqual([true, true, true, false, false]);
  expect(() => configured('allowed_source_ranges = 192.0.2.0/33')).toThrow('192.0.2.0/33, which is not a CIDR');
});

it('is drained by the file for its own port, or by a missing one', () => {
  const byPort = configured(`disable_by_file_paths = 9696:${tmpdir()}`);

  expect([byPort.trouble(9696), byPort.trouble(969)]).toEqual(['DISABLED BY FILE', undefined]);
  expect(configured(`enable_by_file_paths = ${tmpdir()}, /no/such/file`).trouble(9696)).toBe('FILE PATH MISSING');
});
