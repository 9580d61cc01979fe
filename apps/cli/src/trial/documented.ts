/** The differences that the manual describes and that a read can show. */
import type { Difference } from './differences.js';

interface Documented {
  /** Matches `collection.attribute`, or the collection alone for an object that only one server has. */
  readonly at: RegExp;
  readonly when?: (difference: Difference) => boolean;
  readonly reason: string;
}

const DOCUMENTED: readonly Documented[] = [
  {
    at: /^extensions\.description$/,
    reason: "Extensions are described in Deuteron's own words.",
  },
  {
    at: /^extensions\.name$/,
    when: ({ id }) => id === 'standard-attr-tag',
    reason: 'The name of standard-attr-tag does not change with the plugins.',
  },
  {
    at: /^extensions$/,
    when: ({ id }) => id === 'taas-vlan-filter',
    reason: 'taas-vlan-filter is not listed under OVN, where it has no effect.',
  },
  {
    at: /^networks\.pvlan$/,
    when: ({ neutron, deuteron }) => neutron === undefined || deuteron === undefined,
    reason: "A list shows pvlan on each network where the caller may read it. Neutron's shows it on all or on none.",
  },
  {
    at: /^alias_\w+_rules\.HTTP status$/,
    when: ({ neutron, deuteron }) => neutron === 500 && deuteron === 404,
    reason: 'A list of QoS rule aliases gets 404, where Neutron fails.',
  },
  {
    at: /^network_segment_ranges\./,
    when: ({ neutron, deuteron }) => neutron === undefined && deuteron === null,
    reason: 'A segment range shows unset attributes as null.',
  },
  {
    at: /^firewall_rules\.firewall_policy_id$/,
    when: ({ neutron }) => neutron === null,
    reason: "A firewall rule's firewall_policy_id is also filled in when rules are listed.",
  },
  {
    at: /^security_groups\.security_group_rules\.standard_attr_id$/,
    when: ({ deuteron }) => deuteron === undefined,
    reason: 'A rule shown inside its group has no standard_attr_id.',
  },
  {
    at: /^agents\.heartbeat_timestamp$/,
    reason: "Each server times an agent's heartbeat by when it saw it.",
  },
  {
    at: /^subnetpools\.\w+_prefixlen$/,
    when: ({ neutron, deuteron }) => String(neutron) === deuteron,
    reason: "A pool's prefix lengths are always returned as text.",
  },
];

export function reasonFor(collection: string, difference: Difference): string | undefined {
  const place = [collection, difference.attribute].filter(Boolean).join('.');
  return DOCUMENTED.find(({ at, when }) => at.test(place) && (when?.(difference) ?? true))?.reason;
}
