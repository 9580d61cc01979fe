import { Listing } from '@deuteron/core/resources';
import { Cidr, toAddress } from '@deuteron/ip';
import { SecurityGroupRuleRow } from '@deuteron/model';
import { anyOf, sql, type Session, type Sql } from '@deuteron/platform/database';
import type { FilterValue, Query } from '@deuteron/platform/rest';
import type { Rule } from './rule.resource.js';

interface Computed {
  'security_group:project_id': string | null;
  belongs_to_default_sg: number;
  normalized_cidr: string | null;
}

/** Only the prefix as it was sent is stored, perhaps with host bits. */
function normalisesTo(value: FilterValue): Sql {
  const block = Cidr.tryParse(String(value));
  if (!block) return sql`FALSE`;
  const [first = '', last = ''] = [block.first, block.last].map((end) => toAddress(end, block.version));
  return sql`t.ethertype = ${`IPv${block.version}`} AND t.remote_ip_prefix LIKE ${`%/${block.prefixLength}`}
    AND INET6_ATON(SUBSTRING_INDEX(t.remote_ip_prefix, '/', 1)) BETWEEN INET6_ATON(${first}) AND INET6_ATON(${last})`;
}

const listing = new Listing<SecurityGroupRuleRow, Computed>({
  entity: SecurityGroupRuleRow,
  joins: sql`JOIN securitygroups sg ON sg.id = t.security_group_id`,
  columns: () => ({
    'security_group:project_id': sql`sg.project_id`,
    belongs_to_default_sg: sql`EXISTS (SELECT 1 FROM default_security_group WHERE security_group_id = sg.id)`,
    normalized_cidr: sql`t.remote_ip_prefix`,
  }),
  filters: { normalized_cidr: (values) => anyOf(values.map(normalisesTo)) },
  // A rule goes by its group's owner, whoever added it.
  visible: (viewer) => [sql`sg.project_id = ${viewer.projectId}`],
});

export async function readRules(
  session: Session,
  query: Query,
): Promise<(Rule & Pick<Computed, 'security_group:project_id'> & Pick<SecurityGroupRuleRow, 'standard_attr_id'>)[]> {
  const rows = await listing.rows(session, query);
  return rows.map((row) => ({
    ...row,
    belongs_to_default_sg: Boolean(row.belongs_to_default_sg),
    normalized_cidr: Cidr.tryParse(row.remote_ip_prefix ?? '')?.toString() ?? null,
  }));
}
