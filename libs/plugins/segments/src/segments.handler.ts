import { checkGuestTags, NetworkNotFound, SegmentInUse, Segments, SegmentTypes } from '@deuteron/core/networks';
import { culprits, grantedTo, Listing } from '@deuteron/core/resources';
import {
  AUTO_DELETED_OWNERS,
  Locks,
  NetworkRbacRow,
  NetworkRow,
  SegmentRow,
  selectFrom,
  SubnetRow,
  updateObject,
} from '@deuteron/model';
import type { Locking, Session, Transaction } from '@deuteron/platform/database';
import type { Target } from '@deuteron/platform/policy';
import {
  HandlesResource,
  InvalidInput,
  type Caller,
  type CreateBody,
  type Query,
  type ResourceHandler,
  type UpdateBody,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { segments, type SegmentView } from './segment.resource.js';

type NewSegment = CreateBody<typeof segments>;

const listing = new Listing({
  entity: SegmentRow,
  select: (segments, viewer) =>
    segments.select((eb) => [
      eb
        .selectFrom('networks')
        .select('project_id')
        .whereRef('networks.id', '=', 't.network_id')
        .as('network:project_id'),
      grantedTo(viewer, NetworkRbacRow, eb.ref('t.network_id')).as('network:shared'),
    ]),
});

/** A segment's rows in OVN are its network's, so adding or removing one revises the network. */
@HandlesResource()
@Injectable()
export class SegmentsHandler implements ResourceHandler<typeof segments> {
  readonly definition = segments;

  constructor(
    private readonly service: Segments,
    private readonly types: SegmentTypes,
  ) {}

  async read(session: Session, query: Query): Promise<SegmentView[]> {
    const rows = await listing.rows(session, query);
    return rows.map((row) => ({ ...row, 'network:shared': Boolean(row['network:shared']) }));
  }

  async policyFacts(session: Session, caller: Caller, bodies: readonly NewSegment[]): Promise<Target[]> {
    const networks = await session.rows(
      selectFrom('networks as t')
        .select(['id', 'project_id', grantedTo(caller, NetworkRbacRow).as('shared')])
        .where(
          'id',
          'in',
          bodies.map(({ network_id }) => network_id),
        ),
    );
    return bodies.map(({ network_id }) => {
      const network = networks.find(({ id }) => id === network_id);
      return { 'network:project_id': network?.project_id, 'network:shared': Boolean(network?.shared) };
    });
  }

  lock(id: string): Locking {
    return Locks.revise(SegmentRow, [id]);
  }

  async create(tx: Transaction, _caller: Caller, bodies: readonly NewSegment[]): Promise<string[]> {
    const ids: string[] = [];
    for (const body of bodies) ids.push(...(await this.#create(tx, body)));
    return ids;
  }

  update(tx: Transaction, _caller: Caller, { id }: SegmentView, patch: UpdateBody<typeof segments>): Promise<void> {
    return updateObject(tx, SegmentRow, id, patch);
  }

  async delete(tx: Transaction, caller: Caller, { id, network_id }: SegmentView): Promise<void> {
    // Bindings that are being made have a reference lock on the segment.
    const locks = [Locks.revise(NetworkRow, [network_id]), Locks.noNewReferences(SegmentRow, id)];
    const { rows, subnets, ports } = await tx.lock(locks, () => ({
      rows: tx.find(SegmentRow, { id }),
      subnets: tx.find(SubnetRow, { segment_id: id }),
      ports: tx.rows(
        selectFrom('ml2_port_binding_levels')
          .innerJoin('ports', 'ports.id', 'port_id')
          .select(['ports.id', 'ports.project_id'])
          .distinct()
          .where('segment_id', '=', id)
          .where('device_owner', 'not in', AUTO_DELETED_OWNERS),
      ),
    }));
    if (subnets.length > 0) throw new SegmentInUse(id, culprits(caller, 'subnet', subnets));
    if (ports.length > 0) throw new SegmentInUse(id, culprits(caller, 'bound port', ports));
    await this.service.remove(tx, rows);
  }

  async #create(tx: Transaction, body: NewSegment): Promise<string[]> {
    const { network_id, name, description } = body;
    const { network, siblings } = await tx.lock(Locks.revise(NetworkRow, [network_id]), () => ({
      network: tx.findOne(NetworkRow, { id: network_id }),
      siblings: tx.find(SegmentRow, { network_id }),
    }));
    if (!network) throw new NetworkNotFound(network_id);
    const segment = await this.service.reserve(tx, [this.types.check(body)], network.project_id);
    checkGuestTags({ vlan_transparent: network.vlan_transparent ?? false, qinq: network.qinq ?? false }, [segment]);
    const largest = this.types.largestMtu([segment]);
    if (largest < network.mtu)
      throw new InvalidInput(
        `The segment carries at most ${largest} bytes: lower the network's mtu (${network.mtu}) first.`,
      );
    const next = Math.max(-1, ...siblings.map(({ segment_index }) => segment_index)) + 1;
    return this.service.attach(tx, network_id, [{ ...segment, name, description }], next);
  }
}
