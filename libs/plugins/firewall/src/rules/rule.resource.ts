import { ipVersion, taggedFilters } from '@deuteron/core/resources';
import { anyCase, bool, defineResource, list, nullable, oneOf, uuid, type View } from '@deuteron/platform/rest';
import { commonAttributes, commonRules, searchable } from '../common.js';
import { ACTIONS } from '../entities.js';
import { FirewallRuleNotFound } from '../errors.js';
import { addressOrBlock, portRange, protocol } from './criteria.js';

const optional = { create: { default: null }, update: true } as const;

export const firewallRules = defineResource({
  singular: 'firewall_rule',
  plural: 'firewall_rules',
  path: 'fwaas/firewall_rules',
  extension: 'fwaas_v2',
  storedOnly: true,
  notFound: FirewallRuleNotFound,
  attributes: {
    ...commonAttributes,
    action: { type: anyCase(oneOf(...ACTIONS)), create: { default: 'deny' }, update: true, ...searchable },
    enabled: { type: bool(), create: { default: true }, update: true, ...searchable },
    ip_version: { type: ipVersion(), create: { default: 4 }, update: true, ...searchable },
    protocol: { type: nullable(protocol()), ...optional, ...searchable },
    source_ip_address: { type: nullable(addressOrBlock()), ...optional, ...searchable },
    destination_ip_address: { type: nullable(addressOrBlock()), ...optional, ...searchable },
    source_port: { type: nullable(portRange()), ...optional },
    destination_port: { type: nullable(portRange()), ...optional },
    // A list in spite of its name, since a rule may be in several policies.
    firewall_policy_id: { type: nullable(list(uuid())) },
  },
  filters: taggedFilters,
  rules: commonRules('firewall_rule', 'firewall_rules'),
});

export type FirewallRule = View<typeof firewallRules>;
