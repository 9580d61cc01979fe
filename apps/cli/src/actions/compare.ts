import { allNamed, StartupError, type Config } from '@deuteron/platform/runtime';
import { columns, printable } from '../ask/text.js';
import { clearProgress, counted, showProgress } from '../progress.js';
import { differencesOf, type Difference } from '../trial/differences.js';
import { reasonFor } from '../trial/documented.js';
import { ApiReader, type Reading } from '../trial/reader.js';

/** How many objects of each collection are also read singly. */
const SHOWN = 3;
/** Served by routes that `/v2.0/` does not list. */
const OTHER_COLLECTIONS = { extensions: 'extensions', quotas: 'quotas' };

type Both<T> = Record<'neutron' | 'deuteron', T>;

interface Result {
  readonly collection: string;
  readonly objects: number;
  readonly ms: Both<number>;
  readonly differences: (Difference & { readonly documented?: string })[];
}

async function collectionsOf(deuteron: ApiReader): Promise<[collection: string, path: string][]> {
  const { status, items } = await deuteron.read('');
  if (status !== 200) throw new StartupError(`the trial answered ${status} for /v2.0/: check its URL`);
  const listed = items as { collection: string; links: [{ href: string }] }[];
  return [
    ...Object.entries(OTHER_COLLECTIONS),
    ...listed.map(({ collection, links }): [string, string] => [collection, links[0].href.replace(/.*\/v2\.0\//, '')]),
  ];
}

/** One after the other, so that neither slows the other's database. Neutron is first, since its reads may create a default group. */
async function readBoth(readers: Both<ApiReader>, path: string): Promise<Both<Reading>> {
  return { neutron: await readers.neutron.read(path), deuteron: await readers.deuteron.read(path) };
}

function differencesIn({ neutron, deuteron }: Both<Reading>, path: string): Difference[] {
  if (neutron.status === deuteron.status) return differencesOf(neutron.items, deuteron.items);
  return [{ id: `GET /v2.0/${path}`, attribute: 'HTTP status', neutron: neutron.status, deuteron: deuteron.status }];
}

const placeOf = ({ id, attribute }: Difference) => `${id} ${attribute ?? ''}`;

/** The cloud is in use, so a difference counts only if a second reading shows it too. */
async function lastingDifferences(readers: Both<ApiReader>, path: string, first: Both<Reading>, collection: string) {
  const found = differencesIn(first, path);
  if (found.every((difference) => reasonFor(collection, difference) !== undefined)) return found;
  const places = new Set(found.map(placeOf));
  return differencesIn(await readBoth(readers, path), path).filter((difference) => places.has(placeOf(difference)));
}

async function compareCollection(readers: Both<ApiReader>, collection: string, path: string): Promise<Result> {
  showProgress(`Comparing ${collection}`);
  const lists = await readBoth(readers, path);
  const found = await lastingDifferences(readers, path, lists, collection);
  for (const { id } of lists.neutron.items.slice(0, SHOWN)) {
    if (typeof id !== 'string') continue;
    const single = `${path}/${encodeURIComponent(id)}`;
    const places = new Set(found.map(placeOf));
    const own = await lastingDifferences(readers, single, await readBoth(readers, single), collection);
    found.push(...own.filter((difference) => !places.has(placeOf(difference))));
  }
  return {
    collection,
    objects: lists.neutron.items.length,
    ms: { neutron: Math.round(lists.neutron.ms), deuteron: Math.round(lists.deuteron.ms) },
    differences: found.map((difference) => ({ ...difference, documented: reasonFor(collection, difference) })),
  };
}

const undocumentedIn = ({ differences }: Result) => differences.filter(({ documented }) => documented === undefined);

function print(results: readonly Result[]): void {
  const show = (value: unknown) => (value === undefined ? 'nothing' : JSON.stringify(value));
  const table = results.map((result) => {
    const { collection, objects, ms } = result;
    return [collection, objects, ms.neutron, ms.deuteron, undocumentedIn(result).length].map(String);
  });
  console.log(
    columns([['Collection', 'Objects', 'Neutron ms', 'Deuteron ms', 'Differences'], ...table]).join('\n'),
    '\n',
  );
  const reasons = results.flatMap(({ differences }) => differences.flatMap(({ documented }) => documented ?? []));
  for (const [reason, { length }] of Map.groupBy(reasons, (each) => each))
    console.log(`Documented, ${counted(length, 'time')}: ${reason}`);
  const lines = results.flatMap((result) =>
    undocumentedIn(result).map(
      (each) =>
        `${result.collection} ${placeOf(each).trim()}: ${show(each.neutron)} in Neutron, ${show(each.deuteron)} in Deuteron`,
    ),
  );
  for (const line of lines) console.log(printable(line));
  console.log(lines.length === 0 ? 'Nothing else differs.' : `Not documented: ${counted(lines.length, 'difference')}.`);
}

/** Resolves to the exit code. */
export async function compare(config: Config, urls: Both<string>, { json }: { json?: boolean }): Promise<number> {
  const token = process.env.OS_TOKEN || undefined;
  const readers = {
    neutron: new ApiReader(config, 'Neutron', urls.neutron, token),
    deuteron: new ApiReader(config, 'The trial', urls.deuteron, token),
  };
  const results: Result[] = [];
  try {
    // Signing in and validating the token are not to count in the first timing.
    const { collections } = await allNamed({
      collections: collectionsOf(readers.deuteron),
      warm: readers.neutron.read(''),
    });
    for (const [collection, path] of collections) results.push(await compareCollection(readers, collection, path));
  } finally {
    clearProgress();
    await Promise.all([readers.neutron.close(), readers.deuteron.close()]);
  }
  const agree = results.every((result) => undocumentedIn(result).length === 0);
  if (json) console.log(JSON.stringify({ agree, collections: results }, undefined, 2));
  else print(results);
  return agree ? 0 : 1;
}
