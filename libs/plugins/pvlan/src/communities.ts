/** A community has no row of its own: it exists while a port of its network names it. */
import { recordChange, selectFrom } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';

declare module '@deuteron/model' {
  interface ChangeKinds {
    pvlan_community: true;
  }
}

export interface Community {
  readonly network_id: string;
  readonly name: string;
}

export function communityId({ network_id, name }: Community): string {
  return `${network_id}/${name}`;
}

export function communityIn(id: string): Community {
  const [network_id = '', name = ''] = id.split('/');
  return { network_id, name };
}

/** For ports that are about to leave their communities, each of which may be the last one there. */
export async function recordLeaving(tx: Transaction, portIds: readonly string[]): Promise<void> {
  if (portIds.length === 0) return;
  const rows = await tx.rows(
    selectFrom('portpvlan')
      .innerJoin('ports', 'ports.id', 'port_id')
      .select(['network_id', 'pvlan_community as name'])
      .where('port_id', 'in', portIds),
  );
  const ids = rows.flatMap(({ network_id, name }) => (name === null ? [] : communityId({ network_id, name })));
  recordChange(tx, 'pvlan_community', ids);
}
