/**
 * The tables ignore letter case, accents and trailing spaces, while policy and code do not. So every statement compares
 * the columns below byte by byte, or `Network:dhcp` would pass policy as a user's port and be found as the network's.
 * `BINARY` goes on the right of the operator, which leaves the column's index usable.
 * The query builder and the entity methods add it themselves. In the `sql` template it is written out, which lint checks.
 *
 * A lookup that must agree with a unique key, which does ignore case, writes the column on the right instead.
 * Hosts are not listed: they are DNS names, whose case the code ignores too.
 */
export const EXACT_COLUMNS: readonly string[] = [
  'action',
  'device_id',
  'device_owner',
  'physical_network',
  'project_id',
  'service_type',
  'target_project',
];
