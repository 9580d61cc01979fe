import { Listing } from '@deuteron/core/resources';
import { Cidr, toAddress } from '@deuteron/ip';
import { SecurityGroupRuleRow } from '@deuteron/model';
import { anyOf, sql, type Session, type Sql } from '@deuteron/platform/database';
import type { FilterValue, Query } from '@deuteron/platform/rest';
import type { Rule } from './rule.resource.js';

/** Only the prefix as it was sent is stored, perhaps with host bits. */
function normalisesTo(value: FilterValue): Sql {
  const block = Cidr.tryParse(String(value));
  if (!block) return sql`FALSE`;
  const [first = '', last = ''] = [block.first, block.last].map((end) => toAddress(end, block.version));
  return sql`t.ethertype = ${`IPv${block.version}`} AND t.remote_ip_prefix LIKE ${`%/${block.prefixLength}`}
    AND INET6_ATON(SUBSTRING_INDEX(t.remote_ip_prefix, '/', 1)) BETWEEN INET6_ATON(${first}) AND INET6_ATON(${last})`;
}

const listing = new Listing({
  entity: SecurityGroupRuleRow,
  select: (rules) =>
    rules
      .innerJoin('securitygroups as sg', 'sg.id', 't.security_group_id')
      .select((eb) => [
        'sg.project_id as security_group:project_id',
        eb
          .exists(
            eb
              .selectFrom('default_security_group as d')
              .select('d.project_id')
              .whereRef('d.security_group_id', '=', 'sg.id'),
          )
          .as('belongs_to_default_sg'),
        't.remote_ip_prefix as normalized_cidr',
      ]),
  filters: { normalized_cidr: (values) => anyOf(values.map(normalisesTo)) },
  // A rule is visible to its group's owner, whoever added it.
  visible: (viewer, eb) => [eb('sg.project_id', '=', viewer.projectId)],
});

export async function readRules(
  session: Session,
  query: Query,
): Promise<(Rule & { 'security_group:project_id': string | null; standard_attr_id: number })[]> {
  const rows = await listing.rows(session, query);
  return rows.map((row) => ({
    ...row,
    belongs_to_default_sg: Boolean(row.belongs_to_default_sg),
    normalized_cidr: Cidr.tryParse(row.remote_ip_prefix ?? '')?.toString() ?? null,
  }));
}
