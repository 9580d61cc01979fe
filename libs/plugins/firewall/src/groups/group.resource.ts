import { taggedFilters } from '@deuteron/core/resources';
import { bool, defineResource, list, nullable, text, uuid, type View } from '@deuteron/platform/rest';
import { commonAttributes, commonRules, searchable } from '../common.js';
import { FirewallGroupNotFound } from '../errors.js';

export const DEFAULT_GROUP = 'default';

/** A group's ports are written to the backend together. */
const MAX_PORTS = 1000;

const policyId = { type: nullable(uuid()), create: { default: null }, update: true, ...searchable } as const;

export const firewallGroups = defineResource({
  singular: 'firewall_group',
  plural: 'firewall_groups',
  path: 'fwaas/firewall_groups',
  extension: 'fwaas_v2',
  notFound: FirewallGroupNotFound,
  attributes: {
    ...commonAttributes,
    admin_state_up: { type: bool(), create: { default: true }, update: true, ...searchable },
    status: { type: text(), ...searchable },
    ingress_firewall_policy_id: policyId,
    egress_firewall_policy_id: policyId,
    ports: {
      type: list(uuid(), { unique: true, orNull: true, max: MAX_PORTS }),
      create: { default: [] },
      update: true,
      filter: true,
    },
  },
  filters: taggedFilters,
  rules: commonRules('firewall_group', 'firewall_groups'),
});

export type FirewallGroup = View<typeof firewallGroups>;
