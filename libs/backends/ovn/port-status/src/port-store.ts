/** The SQL of this service: a fixed number of statements for any number of ports. */
import {
  followParents,
  Locks,
  NO_BINDING,
  NovaPlugRow,
  PortBindingLevelRow,
  PortBindingRow,
  PortRow,
  ProvisioningBlockRow,
  storedObject,
} from '@deuteron/model';
import { nameOf, sql, type Session, type Transaction } from '@deuteron/platform/database';
import type { PortFacts, Verdict } from './verdict.js';

/** The provisioning block that keeps a port from turning ACTIVE until OVN has wired it. */
const OVN_BLOCK = 'L2';

export interface StoredPort extends PortFacts {
  readonly standardId: number;
  readonly hasBinding: boolean;
  readonly awaitsOvn: boolean;
  readonly vifDetails: Record<string, unknown>;
}

export interface Judged {
  readonly port: StoredPort;
  readonly verdict: Verdict;
}

export interface Loaded {
  readonly ports: StoredPort[];
  /** Ports that are deleted and still have a record of what Nova was told. */
  readonly gone: string[];
}

type PortColumns = Pick<
  PortRow,
  'id' | 'status' | 'admin_state_up' | 'device_id' | 'device_owner' | 'standard_attr_id'
>;

export async function loadPorts(session: Session, ids: readonly string[]): Promise<Loaded> {
  const [rows, bindings, blocks, plugs] = await Promise.all([
    session.rows<PortColumns>(sql`
      SELECT id, status, admin_state_up, device_id, device_owner, standard_attr_id FROM ports WHERE id IN (${ids})`),
    session.find(PortBindingRow, { port_id: ids }),
    session.rows<{ id: string; entity: string }>(sql`
      SELECT p.id, b.entity FROM ports p STRAIGHT_JOIN provisioningblocks b USING (standard_attr_id) WHERE p.id IN (${ids})`),
    session.find(NovaPlugRow, { port_id: ids }),
  ]);
  const bindingsOf = Map.groupBy(bindings, (binding) => binding.port_id);
  const blocksOf = Map.groupBy(blocks, (block) => block.id);
  const told = new Map(plugs.map(({ port_id, ...plug }) => [port_id, plug]));
  const ports = rows.map((row): StoredPort => {
    const entities = blocksOf.get(row.id)?.map(({ entity }) => entity) ?? [];
    return {
      id: row.id,
      standardId: row.standard_attr_id,
      status: row.status,
      adminStateUp: row.admin_state_up,
      deviceId: row.device_id,
      deviceOwner: row.device_owner,
      awaitsOvn: entities.includes(OVN_BLOCK),
      blocked: entities.some((entity) => entity !== OVN_BLOCK),
      told: told.get(row.id),
      ...bindingFacts(bindingsOf.get(row.id) ?? []),
    };
  });
  return { ports, gone: [...new Set(told.keys()).difference(new Set(rows.map(({ id }) => id)))] };
}

function bindingFacts(bindings: readonly PortBindingRow[]) {
  const active = bindings.find(({ status }) => status === 'ACTIVE');
  const { host, vif_type, vnic_type, profile, vif_details } = active ?? NO_BINDING;
  const vifDetails = storedObject(vif_details);
  const { migrating_to } = storedObject(profile);
  const destination = bindings.find((binding) => binding.host === migrating_to) ?? active;
  return {
    hasBinding: active !== undefined,
    host,
    vifType: vif_type,
    vnicType: vnic_type,
    vifDetails,
    parentHostname: typeof vifDetails.parent_hostname === 'string' ? vifDetails.parent_hostname : '',
    migration:
      typeof migrating_to === 'string' && migrating_to
        ? { host: migrating_to, claimsEarly: claimsEarly(destination) }
        : undefined,
  };
}

function claimsEarly(binding: PortBindingRow | undefined): boolean {
  return binding?.vif_type === 'ovs' && storedObject(binding.vif_details).ovs_create_tap === true;
}

/** Waits for other writers of these ports without raising a revision, which a verdict may not call for. */
export async function lockPorts(tx: Transaction, ports: readonly StoredPort[]): Promise<void> {
  await tx.lock(
    Locks.exclusive(
      PortRow,
      ports.map(({ id }) => id),
    ),
  );
}

export async function portIdsAfter(session: Session, after: string, limit: number): Promise<string[]> {
  const rows = await session.rows<{ id: string }>(
    sql`SELECT id FROM ports WHERE id > ${after} ORDER BY id LIMIT ${limit}`,
  );
  return rows.map(({ id }) => id);
}

export async function plugsOfDeletedPorts(session: Session): Promise<string[]> {
  const rows = await session.rows<{ port_id: string }>(sql`
    SELECT port_id FROM ${nameOf(NovaPlugRow)} WHERE NOT EXISTS (SELECT 1 FROM ports WHERE id = port_id)`);
  return rows.map(({ port_id }) => port_id);
}

const turns = ({ port, verdict }: Judged, status: string) => verdict.status === status && port.status !== status;
const moves = ({ port, verdict }: Judged) => verdict.host !== port.host;
const changesParent = ({ port, verdict }: Judged) => verdict.parentHostname !== port.parentHostname;
const isVisible = (judged: Judged) =>
  judged.verdict.status !== judged.port.status || moves(judged) || changesParent(judged);
const isProvisioned = ({ port, verdict }: Judged) => port.awaitsOvn && verdict.status === 'ACTIVE';
const changesTold = ({ port: { told: before }, verdict: { told: after } }: Judged) =>
  before?.server_uuid !== after?.server_uuid ||
  before?.host !== after?.host ||
  before?.destination !== after?.destination;

export function needsWriting(judged: Judged): boolean {
  return isVisible(judged) || isProvisioned(judged) || changesTold(judged) || judged.verdict.event !== undefined;
}

export async function storeVerdicts(tx: Transaction, all: readonly Judged[]): Promise<void> {
  const idsOf = (some: Judged[]) => some.map(({ port }) => port.id);
  const risen = idsOf(all.filter((judged) => turns(judged, 'ACTIVE')));
  const fallen = all.filter((judged) => turns(judged, 'DOWN'));
  const retold = all.filter(changesTold);
  await Promise.all([
    tx.lock(Locks.revise(PortRow, idsOf(all.filter(isVisible)))),
    tx.update(PortRow, { id: risen }, { status: 'ACTIVE' }),
    followParents(tx, risen, 'ACTIVE'),
    tx.update(PortRow, { id: idsOf(fallen) }, { status: 'DOWN' }),
    tx.delete(ProvisioningBlockRow, {
      standard_attr_id: all.filter(isProvisioned).map(({ port }) => port.standardId),
      entity: OVN_BLOCK,
    }),
    tx.upsert(
      ProvisioningBlockRow,
      fallen.map(({ port }) => ({ standard_attr_id: port.standardId, entity: OVN_BLOCK })),
    ),
    tx.upsert(
      NovaPlugRow,
      retold.flatMap(({ port, verdict: { told } }) => (told ? { port_id: port.id, ...told } : [])),
    ),
    forgetPlugs(tx, idsOf(retold.filter(({ verdict }) => !verdict.told))),
    tx.upsert(
      PortBindingRow,
      all
        .filter((judged) => !judged.port.hasBinding && (moves(judged) || changesParent(judged)))
        .map(({ port }) => ({ ...NO_BINDING, port_id: port.id, status: 'ACTIVE' })),
    ),
    ...all.filter(moves).flatMap((judged) => moveBinding(tx, judged)),
    ...all.filter(changesParent).map((judged) => setParentHost(tx, judged)),
  ]);
}

export async function forgetPlugs(tx: Pick<Transaction, 'delete'>, portIds: readonly string[]): Promise<void> {
  await tx.delete(NovaPlugRow, { port_id: portIds });
}

function moveBinding(tx: Transaction, { port, verdict: { host } }: Judged): Promise<unknown>[] {
  const binding = { port_id: port.id, host: port.host };
  return [tx.update(PortBindingRow, binding, { host }), tx.update(PortBindingLevelRow, binding, { host })];
}

function setParentHost(tx: Transaction, { port, verdict }: Judged): Promise<unknown> {
  const vif_details = JSON.stringify({ ...port.vifDetails, parent_hostname: verdict.parentHostname });
  return tx.update(PortBindingRow, { port_id: port.id, host: port.host }, { vif_details });
}
