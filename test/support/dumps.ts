// test/slow/takeover/dumps/ holds small clouds that releases of Neutron built. docs/testing.md says what is in them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '@deuteron/testing';

export function dumpOf(release: string) {
  const read = (file) => readFileSync(join(ROOT, 'test/slow/takeover/dumps', release, file), 'utf8');
  const lines = (file) =>
    read(file)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const collections = Map.groupBy(lines('api.jsonl'), ([path]) => path);
  return {
    /** Neutron has stopped, whatever this machine's clock says. */
    sql: `${read('database.sql')} DELETE FROM ovn_hash_ring;`,
    /** OVSDB inserts. */
    northbound: lines('northbound.jsonl'),
    /** What Neutron's API listed, by the collection's path. */
    listed: Object.fromEntries(Array.from(collections, ([path, pairs]) => [path, pairs.map(([, object]) => object)])),
  };
}
