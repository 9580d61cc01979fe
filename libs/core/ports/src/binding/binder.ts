import { Backends, type BindRequest, type Bound, type MechanismDriver } from '@deuteron/core/backends';
import {
  AgentOptions,
  BindingFailureRow,
  PortBindingLevelRow,
  PortBindingRow,
  PortBlock,
  readAddressedSegments,
  SegmentRow,
  RPC_AGENTS_SERVED,
  soonLeasedByAgent,
} from '@deuteron/model';
import { sql, type Session, type Transaction } from '@deuteron/platform/database';
import { allNamed, Config, createLogger } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { BINDING_FAILED, storedJson, UNBOUND } from './binding.js';
import { checkProfile } from './profile.js';

const log = createLogger('binding');

/** What came of a request to bind: a driver took it, all refused, or it named no host. */
export interface Decision extends BindRequest {
  readonly bound?: Bound & { readonly driver: string };
  readonly refusal?: string;
}

export function logFailures(tx: Transaction, decisions: readonly Decision[]): void {
  for (const { port_id: port, host, vnic_type, refusal } of decisions) {
    if (refusal === undefined) continue;
    tx.afterCommit.push(() => log.warn({ port, host, vnic_type, cause: refusal }, 'A port could not be bound'));
  }
}

/** A port's addresses work on their own segment only. Without any on a segment, it may be bound to each. */
async function segmentsFor(
  session: Session,
  { port_id, network_id }: BindRequest,
  addressedOn: readonly string[] | undefined,
): Promise<SegmentRow[]> {
  const segments = await session.find(SegmentRow, { network_id, is_dynamic: false });
  if (segments.length < 2) return segments;
  const ids = addressedOn ?? (await readAddressedSegments(session, [port_id]))(port_id).map(({ id }) => id);
  return segments
    .filter(({ id }) => ids.length === 0 || ids.includes(id))
    .sort((a, b) => a.segment_index - b.segment_index);
}

/** Asks the mechanism drivers, and is the writer of bindings. */
@Injectable()
export class Binder {
  readonly #drivers: readonly MechanismDriver[];
  readonly #agentDownTime: number;

  constructor(config: Config, { drivers }: Backends) {
    this.#agentDownTime = config.get(AgentOptions).agent_down_time;
    this.#drivers = drivers;
  }

  /** `addressedOn` gives the segments of a new port's addresses, which are not stored yet. */
  async decide(session: Session, request: BindRequest, addressedOn?: readonly string[]): Promise<Decision> {
    await checkProfile(session, request);
    if (request.host === '') return request;
    const segments = segmentsFor(session, request, addressedOn);
    const refusals = [];
    for (const driver of this.#drivers) {
      const carried = segments.then((all) =>
        all.filter(({ network_type }) => driver.segmentTypes.includes(network_type)),
      );
      const { outcome } = await allNamed({ carried, outcome: driver.bind(session, request, carried) });
      if ('vif_type' in outcome) return { ...request, bound: { ...outcome, driver: driver.name } };
      refusals.push(outcome.refusal);
    }
    await segments;
    return { ...request, refusal: refusals.join('; ') || 'no mechanism driver is configured' };
  }

  /** Decides again if the addresses that a new port got meanwhile rule out the segment that was chosen. */
  async followAddresses(session: Session, decision: Decision, addressedOn: readonly string[] = []): Promise<Decision> {
    const { bound, ...request } = decision;
    if (!bound || addressedOn.length === 0 || addressedOn.includes(bound.segment_id)) return decision;
    return this.decide(session, request, addressedOn);
  }

  async add(tx: Transaction, decisions: readonly Decision[], status: 'ACTIVE' | 'INACTIVE'): Promise<void> {
    const rows = decisions.map(({ port_id, host, vnic_type, profile, bound, refusal }) => ({
      port_id,
      host,
      vnic_type,
      status,
      profile: storedJson(profile),
      vif_type: bound?.vif_type ?? (refusal === undefined ? UNBOUND : BINDING_FAILED),
      vif_details: storedJson(bound?.vif_details ?? {}),
    }));
    const levels = decisions.flatMap(({ port_id, host, bound }) =>
      bound ? { port_id, host, level: 0, driver: bound.driver, segment_id: bound.segment_id } : [],
    );
    const failures = decisions.flatMap(({ port_id, host, refusal }) =>
      refusal === undefined ? [] : { port_id, host, reason: refusal },
    );
    logFailures(tx, decisions);
    await Promise.all([
      tx.insert(PortBindingRow, rows),
      tx.insert(PortBindingLevelRow, levels),
      tx.upsert(BindingFailureRow, failures),
      status === 'ACTIVE' &&
        this.#awaitWiring(
          tx,
          levels.map(({ port_id }) => port_id),
        ),
    ]);
  }

  async remove(tx: Transaction, port_id: string, hosts: readonly string[]): Promise<void> {
    await tx.execute(sql`
      DELETE binding, level, failure FROM ports
      LEFT JOIN ml2_port_bindings binding ON binding.port_id = ${port_id} AND binding.host IN (${hosts})
      LEFT JOIN ml2_port_binding_levels level ON level.port_id = ${port_id} AND level.host IN (${hosts})
      LEFT JOIN deuteron_binding_failures failure ON failure.port_id = ${port_id} AND failure.host IN (${hosts})
      WHERE ports.id = ${port_id}`);
  }

  /** Makes one binding the active one. The one that was keeps only its host, until Nova deletes it. */
  async activate(tx: Transaction, port_id: string, host: string): Promise<void> {
    await Promise.all([
      tx.update(
        PortBindingRow,
        { port_id, status: 'ACTIVE' },
        { status: 'INACTIVE', vif_type: UNBOUND, vif_details: '' },
      ),
      tx.update(PortBindingRow, { port_id, host }, { status: 'ACTIVE' }),
      tx.execute(sql`
        DELETE level FROM ml2_port_binding_levels level JOIN ml2_port_bindings binding USING (port_id, host)
        WHERE port_id = ${port_id} AND binding.vif_type = ${UNBOUND}`),
      tx.delete(BindingFailureRow, { port_id }),
    ]);
  }

  /** A port's other binding rows go with it; this one has no foreign key. */
  async forgetFailures(tx: Transaction, portIds: readonly string[]): Promise<void> {
    await tx.delete(BindingFailureRow, { port_id: portIds });
  }

  /** Whoever reports a port as wired lifts the first block, and a DHCP agent the second. */
  async #awaitWiring(tx: Transaction, portIds: readonly string[]): Promise<void> {
    if (portIds.length === 0) return;
    await tx.execute(sql`
      INSERT IGNORE INTO provisioningblocks (standard_attr_id, entity)
      SELECT standard_attr_id, ${PortBlock.wiring} FROM ports WHERE id IN (${portIds}) AND status <> 'ACTIVE'
      UNION ALL
      SELECT standard_attr_id, ${PortBlock.dhcp} FROM ports WHERE id IN (${portIds}) AND status <> 'ACTIVE'
        AND ${RPC_AGENTS_SERVED} AND ${soonLeasedByAgent(this.#agentDownTime)}`);
  }
}
