/** The first item whose key an earlier one has. */
export function firstRepeated<T>(items: readonly T[], keyOf: (item: T) => unknown = (item) => item): T | undefined {
  const seen = new Set();
  return items.find((item) => seen.size === seen.add(keyOf(item)).size);
}
