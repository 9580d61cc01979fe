/** Reads what a port's status depends on, in a fixed number of statements for any number of ports. */
import type { PortBinding } from '@deuteron/core/backends';
import { Locks, NO_BINDING, NovaPlugRow, PortRow, selectFrom, storedObject } from '@deuteron/model';
import { precompiled, STRAIGHT_JOIN, type Session, type SqlList, type Transaction } from '@deuteron/platform/database';
import type { JsonObject } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';

/** What Nova was last told: that the port is plugged on `host` and, during a live migration, on `destination` too. */
export type LastNovaEvent = Omit<NovaPlugRow, 'port_id'>;

export interface HostBinding extends PortBinding {
  readonly host: string;
  readonly vif_details: JsonObject;
}

/** What a decision on a port's status starts from. `host` is that of the active binding. */
export interface StatusFacts extends Pick<PortRow, 'id' | 'status' | 'admin_state_up' | 'device_id' | 'device_owner'> {
  readonly host: string;
  /** The entities of its provisioning blocks. */
  readonly blocks: readonly string[];
  readonly lastEvent?: LastNovaEvent;
}

export interface PortState extends StatusFacts, HostBinding {
  readonly standard_attr_id: number;
  readonly network_id: string;
  readonly mac_address: string;
  readonly hasActiveBinding: boolean;
  /** The inactive ones too. */
  readonly bindings: readonly HostBinding[];
}

export interface PortStates {
  readonly ports: PortState[];
  /** Ports that are deleted and still have a last Nova event. */
  readonly deleted: string[];
}

const portsQuery = precompiled((ids: SqlList<string>) =>
  selectFrom('ports')
    .select(['id', 'status', 'admin_state_up', 'device_id', 'device_owner', 'standard_attr_id'])
    .select(['network_id', 'mac_address'])
    .where('id', 'in', ids),
);

const bindingsQuery = precompiled((ids: SqlList<string>) =>
  selectFrom('ml2_port_bindings as binding')
    .leftJoin('ml2_port_binding_levels as level', (join) =>
      join
        .onRef('level.port_id', '=', 'binding.port_id')
        .onRef('level.host', '=', 'binding.host')
        .on('level.level', '=', 0),
    )
    .selectAll('binding')
    .select('level.driver')
    .where('binding.port_id', 'in', ids),
);

const blocksQuery = precompiled((ids: SqlList<string>) =>
  selectFrom('ports')
    .modifyFront(STRAIGHT_JOIN)
    .innerJoin('provisioningblocks as block', 'block.standard_attr_id', 'ports.standard_attr_id')
    .select(['ports.id', 'block.entity'])
    .where('ports.id', 'in', ids),
);

function parseBinding(row: typeof NO_BINDING, driver: string | null): HostBinding {
  const { host, vif_type, vnic_type, profile, vif_details } = row;
  return { host, vif_type, vnic_type, driver, profile: storedObject(profile), vif_details: storedObject(vif_details) };
}

export async function readPortStates(session: Session, ids: readonly string[]): Promise<PortStates> {
  const { rows, bindings, blocks, plugs } = await allNamed({
    rows: session.rows(portsQuery(ids)),
    bindings: session.rows(bindingsQuery(ids)),
    blocks: session.rows(blocksQuery(ids)),
    plugs: session.find(NovaPlugRow, { port_id: ids }),
  });
  const bindingsOf = Map.groupBy(bindings, (binding) => binding.port_id);
  const blocksOf = Map.groupBy(blocks, (block) => block.id);
  const lastEvents = new Map(plugs.map(({ port_id, ...event }) => [port_id, event]));
  const ports = rows.map((row): PortState => {
    const own = bindingsOf.get(row.id) ?? [];
    const active = own.find(({ status }) => status === 'ACTIVE');
    return {
      ...row,
      ...parseBinding(active ?? NO_BINDING, active?.driver ?? null),
      hasActiveBinding: active !== undefined,
      bindings: own.map((binding) => parseBinding(binding, binding.driver)),
      blocks: blocksOf.get(row.id)?.map(({ entity }) => entity) ?? [],
      lastEvent: lastEvents.get(row.id),
    };
  });
  return { ports, deleted: [...new Set(lastEvents.keys()).difference(new Set(rows.map(({ id }) => id)))] };
}

/** It raises no revision: a backend hears of each new revision and reports the port again, which would never end. */
export async function lockPortStates(tx: Transaction, ids: readonly string[]): Promise<PortState[]> {
  return (await tx.lock(Locks.exclusive(PortRow, ids), () => readPortStates(tx, ids))).ports;
}
