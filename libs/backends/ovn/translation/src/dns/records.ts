/** The `records` of a switch's DNS row. Every fact in them is about one address, so they can be edited by address. */
import { reverseName } from '@deuteron/ip';

export type Records = Readonly<Partial<Record<string, string>>>;

/** An address, with the names that lead to it and the one that it leads back to. */
export interface NamedAddress {
  readonly address: string;
  readonly names: readonly string[];
  readonly fqdn: string;
}

/** `records` without all that they say of `dropped` and `added`, and then with `added`. A shared name has every address. */
export function editRecords(records: Records, dropped: readonly string[], added: readonly NamedAddress[]): Records {
  const stale = new Set([...dropped, ...added.map(({ address }) => address)]);
  const edited = new Map<string, string[]>();
  for (const [name, value = ''] of Object.entries(records)) {
    const kept = value.split(' ').filter((address) => !stale.has(address));
    if (kept.length > 0) edited.set(name, kept);
  }
  for (const address of stale) edited.delete(reverseName(address));
  for (const { address, names, fqdn } of added) {
    for (const name of new Set(names)) edited.set(name, [...(edited.get(name) ?? []), address].sort());
    edited.set(reverseName(address), [fqdn]);
  }
  return Object.fromEntries(Array.from(edited, ([name, values]) => [name, values.join(' ')]));
}
