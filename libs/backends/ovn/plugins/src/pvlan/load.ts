import { selectFrom } from '@deuteron/model';
import { precompiled, sql, type Session, type SqlList } from '@deuteron/platform/database';
import { communityId, communityIn, type Community } from '@deuteron/plugins/pvlan';

/** A port's role counts only while its network is a private VLAN. */
const members = () =>
  selectFrom('portpvlan')
    .innerJoin('ports', 'ports.id', 'portpvlan.port_id')
    .innerJoin('networkpvlan', 'networkpvlan.network_id', 'ports.network_id')
    .where('pvlan', '=', true);

export const rolesQuery = precompiled((ids: SqlList<string>) =>
  members().select(['ports.id', 'ports.network_id', 'pvlan_type', 'pvlan_community']).where('ports.id', 'in', ids),
);
export type Role = ReturnType<typeof rolesQuery>['row'];

export const privateVlansQuery = precompiled((ids: SqlList<string>) =>
  selectFrom('networkpvlan').select('network_id as id').where('network_id', 'in', ids).where('pvlan', '=', true),
);

export interface CommunityState extends Community {
  readonly id: string;
}

/** Names that differ in case are different communities, although the table ignores case. */
export async function loadCommunities(session: Session, ids: readonly string[]): Promise<CommunityState[]> {
  const asked = ids.map(communityIn);
  const rows = await session.rows(
    members()
      .select((eb) => ['ports.network_id', eb.fn.min('pvlan_community').as('name')])
      .where('ports.network_id', 'in', [...new Set(asked.map(({ network_id }) => network_id))])
      .where('pvlan_community', 'in', [...new Set(asked.map(({ name }) => name))])
      .groupBy(['ports.network_id', sql`HEX(pvlan_community)`]),
  );
  return rows.flatMap(({ network_id, name }) =>
    name === null ? [] : { id: communityId({ network_id, name }), network_id, name },
  );
}
