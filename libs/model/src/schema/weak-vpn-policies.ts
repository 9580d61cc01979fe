import { identifier, sql, uncheckedQuery } from '@deuteron/platform/database';
import type { Ask } from './heads.js';
import { POLICY_TABLES, WEAK_ALGORITHMS } from './revisions.js';

const TYPES = {
  ikepolicies: { type: 'IKE', reference: 'ikepolicy_id' },
  ipsecpolicies: { type: 'IPsec', reference: 'ipsecpolicy_id' },
} as const;

/** A policy that the upgrade to 2026.2 rewrites, so that its tunnels stay down until their peers are changed too. */
export interface WeakVpnPolicy {
  readonly type: 'IKE' | 'IPsec';
  readonly id: string;
  readonly name: string;
  readonly project_id: string;
  readonly changes: readonly { readonly weak: string; readonly replacement: string }[];
  /** The ids of the site connections that use it. */
  readonly connections: readonly string[];
}

/** VPNaaS's tables must be of a known release. This only reads. */
export async function weakVpnPolicies(ask: Ask): Promise<WeakVpnPolicy[]> {
  const policies: WeakVpnPolicy[] = [];
  for (const table of POLICY_TABLES) {
    const { type, reference } = TYPES[table];
    const rows = await ask(
      uncheckedQuery(sql`
      SELECT policy.*, tunnel.id AS connection_id FROM ${identifier(table)} policy
      LEFT JOIN ipsec_site_connections tunnel ON tunnel.${identifier(reference)} = policy.id
      ORDER BY policy.id, tunnel.id`),
    );
    for (const [id, uses] of Map.groupBy(rows, (row) => row.id ?? '')) {
      const [policy = {}] = uses;
      const changes = WEAK_ALGORITHMS.filter(({ column, weak }) => policy[column] === weak);
      if (changes.length === 0) continue;
      const connections = uses.flatMap(({ connection_id }) => connection_id ?? []);
      policies.push({ type, id, name: policy.name ?? '', project_id: policy.project_id ?? '', changes, connections });
    }
  }
  return policies;
}

export function describeWeakVpnPolicy({ type, id, name, project_id, changes, connections }: WeakVpnPolicy): string {
  const rewritten = changes.map(({ weak, replacement }) => `${weak} becomes ${replacement}`).join(', ');
  const users = connections.length > 0 ? `used by ${connections.join(', ')}` : 'unused';
  return `${type} policy ${id} ${JSON.stringify(name)} of project ${project_id}: ${rewritten}; ${users}`;
}
