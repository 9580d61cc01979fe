import { randomUUID } from 'node:crypto';
import { Backends } from '@deuteron/core/backends';
import { grantedTo } from '@deuteron/core/resources';
import {
  deleteObjects,
  insertObjects,
  Locks,
  NetworkDnsDomainRow,
  NetworkPortSecurityRow,
  NetworkRbacRow,
  NetworkRow,
  recordChangeWithDependents,
  SegmentRow,
  selectFrom,
  SubnetRow,
  tellAgents,
  updateObject,
} from '@deuteron/model';
import {
  anyOf,
  precompiled,
  type Session,
  type Sql,
  type SqlList,
  type Transaction,
} from '@deuteron/platform/database';
import type { Target } from '@deuteron/platform/policy';
import { byIds, Features, InvalidInput, type Query, type Viewer } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { NetworkMTUSubnetConflict, NetworkNotFound, SegmentsContainDuplicateEntry } from './errors.js';
import { changeExposure } from './exposure.js';
import { networkListing, readNetworks, visibleNetworks, type NetworkListing } from './network-reader.js';
import type { Network, NetworkPatch, NewNetwork } from './network.resource.js';
import { checkGuestTags, requestedSegments, requestedVlan } from './provider-segments.js';
import { SegmentTypes, type Segment, type SegmentRequest } from './segments/segment-types.js';
import { Segments } from './segments/segments.js';
import { checkZonesExist } from './zones.js';

export const LEAST_MTU = { 4: 68, 6: 1280 };

const ownersOf = precompiled((ids: SqlList<string>, projectId: Sql<string | null>, seesAll: Sql<boolean>) =>
  selectFrom('networks as t')
    .select(['t.id', 't.project_id', grantedTo({ projectId }, NetworkRbacRow).as('shared')])
    .where('t.id', 'in', ids)
    .where(anyOf([seesAll, ...visibleNetworks({ projectId })])),
);

/** The writer of networks. It checks neither policy nor quota, and knows nothing of what is on a network. */
@Injectable()
export class Networks {
  readonly #listing: NetworkListing;

  constructor(
    private readonly backends: Backends,
    private readonly segments: Segments,
    private readonly types: SegmentTypes,
    features: Features,
  ) {
    this.#listing = networkListing(features, backends.zones?.ofNetwork);
  }

  read(session: Session, query: Query): Promise<Network[]> {
    return readNetworks(this.#listing, session, query);
  }

  async get(session: Session, viewer: Viewer, id: string): Promise<Network> {
    const [network] = await readNetworks(this.#listing, session, byIds(viewer, [id]));
    if (!network) throw new NetworkNotFound(id);
    return network;
  }

  /** What the rules on creating a subnet or a port read about each network, which the viewer must be able to see. */
  async policyFacts(tx: Transaction, viewer: Viewer, ids: readonly string[]): Promise<Target[]> {
    const distinct = [...new Set(ids)];
    // Whoever stops sharing a network takes the opposing lock, and then looks for other projects' ports.
    const rows = await tx.lock(Locks.reference(NetworkRow, distinct), () =>
      tx.rows(ownersOf(distinct, viewer.projectId, viewer.seesAllProjects)),
    );
    return ids.map((id) => {
      const row = rows.find((each) => each.id === id);
      if (!row) throw new NetworkNotFound(id);
      return { 'network:project_id': row.project_id, 'network:shared': Boolean(row.shared) };
    });
  }

  async create(tx: Transaction, network: NewNetwork): Promise<string> {
    const id = randomUUID();
    const {
      project_id,
      name = '',
      admin_state_up = true,
      port_security_enabled = true,
      availability_zone_hints: hints = [],
    } = network;
    await checkZonesExist(tx, this.backends, hints);
    const segments = await this.#reserveSegments(tx, network);
    checkGuestTags(network, segments);

    const row = {
      id,
      project_id,
      name,
      admin_state_up,
      description: network.description,
      status: 'ACTIVE',
      mtu: this.#mtuFor(segments, network.mtu ?? 0),
      vlan_transparent: network.vlan_transparent ?? false,
      qinq: network.qinq ?? false,
      availability_zone_hints: hints.length > 0 ? JSON.stringify(hints) : null,
    };
    await insertObjects(tx, NetworkRow, [row], () => [
      this.#storeSettings(tx, id, { port_security_enabled, dns_domain: network.dns_domain }),
    ]);
    await this.segments.attach(tx, id, segments);
    await changeExposure(
      tx,
      { id, project_id, 'router:external': false },
      { ...network, shared: network.shared ? true : undefined },
    );
    return id;
  }

  async update(tx: Transaction, network: Network, patch: NetworkPatch): Promise<void> {
    const { id } = network;
    const { name, description, admin_state_up } = patch;
    const vlan = requestedVlan(network, patch);
    const segments = await tx.find(SegmentRow, { network_id: id });
    const mtu = patch.mtu === undefined ? network.mtu : this.#mtuFor(segments, patch.mtu);
    if (mtu < network.mtu) await this.#checkSubnetsFit(tx, id, mtu);

    await Promise.all([
      updateObject(tx, NetworkRow, id, { name, description, admin_state_up, mtu }),
      this.#storeSettings(tx, id, patch),
    ]);
    if (vlan !== undefined && segments[0]) {
      await this.segments.changeVlan(tx, segments[0], vlan);
      tellAgents(tx, { event: 'segment_changed', about: id });
    }
    await changeExposure(tx, network, patch);

    const changed = (attribute: 'router:external' | 'dns_domain'): boolean =>
      patch[attribute] !== undefined && patch[attribute] !== network[attribute];
    if (mtu !== network.mtu || changed('router:external') || changed('dns_domain')) {
      recordChangeWithDependents(tx, 'network', [id]);
    }
  }

  /** Its ports and subnets must be gone. */
  async remove(tx: Transaction, id: string): Promise<void> {
    await this.segments.remove(tx, await tx.find(SegmentRow, { network_id: id }));
    await deleteObjects(tx, NetworkRow, [id]);
  }

  async #reserveSegments(tx: Transaction, network: NewNetwork): Promise<Segment[]> {
    const requested = requestedSegments(network).map((request) => this.types.check(request));
    if (requested.length === 0) {
      const types = this.types.defaults(network['router:external'] ?? false);
      return [
        await this.segments.reserve(
          tx,
          types.map((network_type) => ({ network_type, physical_network: null, segmentation_id: null })),
          network.project_id,
        ),
      ];
    }
    const complete = requested.filter(
      ({ network_type, segmentation_id }) => network_type === 'flat' || segmentation_id !== null,
    );
    if (new Set(complete.map((segment) => JSON.stringify(segment))).size < complete.length)
      throw new SegmentsContainDuplicateEntry();
    const reserved = [];
    for (const segment of requested) reserved.push(await this.segments.reserve(tx, [segment], network.project_id));
    return reserved;
  }

  /** 0 asks for the largest. */
  #mtuFor(segments: readonly SegmentRequest[], requested: number): number {
    const largest = this.types.largestMtu(segments);
    if (requested > largest)
      throw new InvalidInput(`An mtu of ${requested} is too big for this network: the maximum is ${largest}.`);
    return requested || largest;
  }

  async #checkSubnetsFit(tx: Transaction, network_id: string, mtu: number): Promise<void> {
    const subnets = await tx.find(SubnetRow, { network_id });
    const least = Math.max(0, ...subnets.map(({ ip_version }) => LEAST_MTU[ip_version === 6 ? 6 : 4]));
    if (mtu < least) throw new NetworkMTUSubnetConflict(network_id, least);
  }

  async #storeSettings(
    tx: Transaction,
    network_id: string,
    { port_security_enabled, dns_domain }: NetworkPatch,
  ): Promise<void> {
    await Promise.all([
      port_security_enabled !== undefined && tx.upsert(NetworkPortSecurityRow, [{ network_id, port_security_enabled }]),
      dns_domain === '' && tx.delete(NetworkDnsDomainRow, { network_id }),
      dns_domain && tx.upsert(NetworkDnsDomainRow, [{ network_id, dns_domain }]),
    ]);
  }
}
