/** The pure part of `deuteron compare`. */
export type Item = Record<string, unknown>;

export interface Difference {
  readonly id: string;
  /** A path such as `security_group_rules.description`, or none if only one server has the object. */
  readonly attribute?: string;
  readonly neutron: unknown;
  readonly deuteron: unknown;
}

/** The lists whose order is part of their value. Both servers give the others in no promised order. */
const ORDERED = ['dns_nameservers', 'firewall_rules'];

const isItem = (value: unknown): value is Item => typeof value === 'object' && value !== null && !Array.isArray(value);
const hasIds = (value: unknown): value is Item[] =>
  Array.isArray(value) && value.every((each) => isItem(each) && 'id' in each);

function canonical(value: unknown, name = ''): string | undefined {
  if (isItem(value)) {
    const members = Object.keys(value)
      .sort()
      .map((key) => `${JSON.stringify(key)}:${canonical(value[key], key) ?? ''}`);
    return `{${members.join()}}`;
  }
  if (!Array.isArray(value)) return JSON.stringify(value);
  const items = value.map((each) => canonical(each));
  return `[${(ORDERED.includes(name) ? items : items.sort()).join()}]`;
}

export function idOf({ id, alias, name, type, resource, service_type, network_id, project_id }: Item): string {
  const parts = id === undefined ? [alias ?? network_id ?? name ?? type ?? project_id, resource, service_type] : [id];
  return parts.filter(Boolean).join(' ');
}

function* attributeDifferences(path: string[], neutron: unknown, deuteron: unknown): Generator<Omit<Difference, 'id'>> {
  if (canonical(neutron, path.at(-1)) === canonical(deuteron, path.at(-1))) return;
  if (isItem(neutron) && isItem(deuteron)) {
    for (const key of Object.keys({ ...neutron, ...deuteron }))
      yield* attributeDifferences([...path, key], neutron[key], deuteron[key]);
  } else if (hasIds(neutron) && hasIds(deuteron)) {
    for (const [, theirs, ours] of paired(neutron, deuteron)) yield* attributeDifferences(path, theirs, ours);
  } else {
    yield { attribute: path.join('.') || undefined, neutron, deuteron };
  }
}

function paired(neutron: readonly Item[], deuteron: readonly Item[]) {
  const byId = (items: readonly Item[]) => new Map(items.map((item) => [idOf(item), item]));
  const [theirs, ours] = [byId(neutron), byId(deuteron)];
  return Array.from(new Set([...theirs.keys(), ...ours.keys()]), (id) => [id, theirs.get(id), ours.get(id)] as const);
}

export function differencesOf(neutron: readonly Item[], deuteron: readonly Item[]): Difference[] {
  return paired(neutron, deuteron).flatMap(([id, theirs, ours]) =>
    Array.from(attributeDifferences([], theirs, ours), (difference) =>
      difference.attribute === undefined
        ? { id, neutron: theirs && 'present', deuteron: ours && 'present' }
        : { id, ...difference },
    ),
  );
}
