/** The `records` of a switch's DNS row. Every fact in them is about one address, so they can be edited by address. */
import { reverseName } from '@deuteron/ip';

export type Records = Readonly<Partial<Record<string, string>>>;

/** An address, with the names that lead to it and the one that it leads back to. */
export interface NamedAddress {
  readonly address: string;
  readonly names: readonly string[];
  readonly fqdn: string;
}

/** A lookup of a name under these is reverse. */
export const isReverse = (name: string): boolean => name.endsWith('.in-addr.arpa') || name.endsWith('.ip6.arpa');

/** `records` without all that they say of `dropped` and `added`, and then with `added`. A shared name has every address. */
export function editRecords(records: Records, dropped: readonly string[], added: readonly NamedAddress[]): Records {
  const stale = new Set([...dropped, ...added.map(({ address }) => address)]);
  const edited = new Map<string, string[]>();
  for (const [name, value = ''] of Object.entries(records)) {
    const kept = value.split(' ').filter((address) => !stale.has(address));
    if (kept.length > 0) edited.set(name, kept);
  }
  for (const address of stale) edited.delete(reverseName(address));
  const gaining = added.flatMap(({ address, names }) => Array.from(new Set(names), (name) => ({ name, address })));
  for (const [name, gained] of Map.groupBy(gaining, ({ name }) => name))
    edited.set(name, [...(edited.get(name) ?? []), ...gained.map(({ address }) => address)].sort());
  for (const { address, fqdn } of added) edited.set(reverseName(address), [fqdn]);
  return Object.fromEntries(Array.from(edited, ([name, values]) => [name, values.join(' ')]));
}

/**
 * What `editRecords` makes of the records that it can change, with `undefined` for one that goes. No other record is
 * read. `namesOf` gives the names that lead to an address now.
 */
export function changedRecords(
  records: Records,
  namesOf: (address: string) => readonly string[],
  dropped: readonly string[],
  added: readonly NamedAddress[],
): { entries: Map<string, string | undefined>; growth: number } {
  const addresses = [...dropped, ...added.map(({ address }) => address)];
  const names = new Set([
    ...addresses.flatMap((address) => [reverseName(address), ...namesOf(address)]),
    ...added.flatMap(({ names }) => names),
  ]);
  const before = [...names].filter((name) => Object.hasOwn(records, name));
  const edited = editRecords(Object.fromEntries(before.map((name) => [name, records[name]])), dropped, added);
  const after = new Map(Object.entries(edited));
  return {
    entries: new Map(Array.from(names, (name) => [name, after.get(name)])),
    growth: after.size - before.length,
  };
}
