/** The one writer of what backends report of ports: status, provisioning blocks, trunks' status and Nova's and Ironic's events. */
import { isDeepStrictEqual } from 'node:util';
import { NOVA, tellIronic } from '@deuteron/bus';
import { followParents, Locks, NovaPlugRow, PortRow, ProvisioningBlockRow, selectFrom } from '@deuteron/model';
import type { Statements, Transaction } from '@deuteron/platform/database';
import { Counter } from 'prom-client';
import type { PortState } from './port-state.js';
import type { NextStatus } from './transitions.js';

const statusChanges = new Counter({
  name: 'deuteron_port_status_changes_total',
  help: 'Ports whose status was changed to follow OVN or an agent, by new status.',
  labelNames: ['status'],
});

export interface StatusUpdate {
  readonly port: PortState;
  readonly next: NextStatus;
  /** The backend also changes the port's binding, so its revision rises even if its status stays. */
  readonly changesBinding?: boolean;
  /** A trunk always turns ACTIVE with its parent. Without this it turns DOWN only when the parent is unbound. */
  readonly takesTrunkDown?: boolean;
}

const liftedBlocks = ({ port, next }: StatusUpdate) => port.blocks.filter((block) => !next.blocks.includes(block));
const addedBlocks = ({ port, next }: StatusUpdate) => next.blocks.filter((block) => !port.blocks.includes(block));
const isVisible = ({ port, next, changesBinding = false }: StatusUpdate) =>
  changesBinding || next.status !== port.status;
const changesLastEvent = ({ port, next }: StatusUpdate) => !isDeepStrictEqual(port.lastEvent, next.lastEvent);
const idsOf = (updates: readonly StatusUpdate[]) => updates.map(({ port }) => port.id);

export function needsWriting(update: StatusUpdate): boolean {
  return (
    isVisible(update) ||
    update.next.event !== undefined ||
    changesLastEvent(update) ||
    liftedBlocks(update).length + addedBlocks(update).length > 0
  );
}

/** The ports must come from `lockPortStates`. */
export async function writeStatuses(tx: Transaction, updates: readonly StatusUpdate[]): Promise<void> {
  const turning = (status: string, among = updates) =>
    idsOf(among.filter(({ port, next }) => next.status === status && port.status !== status));
  const lifted = Map.groupBy(
    updates.flatMap((update) => liftedBlocks(update).map((entity) => ({ entity, id: update.port.standard_attr_id }))),
    ({ entity }) => entity,
  );
  const added = updates.flatMap((update) =>
    addedBlocks(update).map((entity) => ({ entity, standard_attr_id: update.port.standard_attr_id })),
  );
  const withNewEvent = updates.filter(changesLastEvent);
  tx.outbox.add(NOVA, ...updates.flatMap(({ next }) => next.event ?? []));
  tx.afterCommit.push(() => {
    for (const { port, next } of updates) if (next.status !== port.status) statusChanges.inc({ status: next.status });
  });
  for (const { port, next } of updates)
    if (next.status !== port.status) tellIronic(tx, port, next.status === 'ACTIVE' ? 'ACTIVE' : 'DOWN');
  await tx.lock(Locks.revise(PortRow, idsOf(updates.filter(isVisible))), () =>
    Promise.all([
      tx.update(PortRow, { id: turning('ACTIVE') }, { status: 'ACTIVE' }),
      tx.update(PortRow, { id: turning('DOWN') }, { status: 'DOWN' }),
      followParents(tx, turning('ACTIVE'), 'ACTIVE'),
      followParents(
        tx,
        turning(
          'DOWN',
          updates.filter(({ takesTrunkDown }) => takesTrunkDown),
        ),
        'DOWN',
      ),
      ...[...lifted].map(([entity, rows]) =>
        tx.delete(ProvisioningBlockRow, { entity, standard_attr_id: rows.map(({ id }) => id) }),
      ),
      tx.upsert(ProvisioningBlockRow, added),
      tx.upsert(
        NovaPlugRow,
        withNewEvent.flatMap(({ port, next: { lastEvent } }) => (lastEvent ? { port_id: port.id, ...lastEvent } : [])),
      ),
      forgetLastEvents(tx, idsOf(withNewEvent.filter(({ next }) => !next.lastEvent))),
    ]),
  );
}

/** For a revised port that leaves its host. Nova is told when the backend finds it unplugged there. */
export async function markMoved(tx: Transaction, portId: string): Promise<void> {
  await tx.update(PortRow, { id: portId }, { status: 'DOWN' });
}

export async function forgetLastEvents(session: Statements, portIds: readonly string[]): Promise<void> {
  await session.delete(NovaPlugRow, { port_id: portIds });
}

/** Our tables have no foreign key to Neutron's, so a port's last event does not go with it. */
export async function forgetEventsOfDeletedPorts(session: Statements): Promise<void> {
  const rows = await session.rows(
    selectFrom('deuteron_nova_plugs as plug')
      .select('plug.port_id')
      .where((eb) =>
        eb.not(eb.exists(eb.selectFrom('ports').select('ports.id').whereRef('ports.id', '=', 'plug.port_id'))),
      ),
  );
  await forgetLastEvents(
    session,
    rows.map(({ port_id }) => port_id),
  );
}
