import { SegmentRanges } from '@deuteron/core/networks';
import { SegmentRow, selectFrom } from '@deuteron/model';
import { STRAIGHT_JOIN, type Session, type Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import type { InferResult } from 'kysely';
import { ExternalDns, type Publication } from './external-dns.js';

function factsOfNetwork(id: string) {
  return selectFrom('networks')
    .select((eb) => [
      'project_id',
      eb
        .selectFrom('networkdnsdomains')
        .select('dns_domain')
        .whereRef('network_id', '=', 'networks.id')
        .as('dns_domain'),
      eb
        .exists(eb.selectFrom('externalnetworks').select('network_id').whereRef('network_id', '=', 'networks.id'))
        .as('is_external'),
      eb
        .exists(
          eb
            .selectFrom('subnets')
            .innerJoin('subnet_dns_publish_fixed_ips', 'subnet_id', 'subnets.id')
            .select('subnet_id')
            .whereRef('network_id', '=', 'networks.id'),
        )
        .as('has_published_subnet'),
    ])
    .where('id', '=', id);
}

function publishedAddresses(portIds: readonly string[]) {
  return selectFrom('portdnses as dns')
    .modifyFront(STRAIGHT_JOIN)
    .innerJoin('ports', 'ports.id', 'dns.port_id')
    .innerJoin('ipallocations as ip', 'ip.port_id', 'dns.port_id')
    .leftJoin('subnet_dns_publish_fixed_ips as chosen', 'chosen.subnet_id', 'ip.subnet_id')
    .select((eb) => [
      'ports.id',
      'project_id',
      'current_dns_name as name',
      'current_dns_domain as domain',
      'ip_address as address',
      eb('chosen.subnet_id', 'is not', null).as('is_chosen'),
    ])
    .where('dns.port_id', 'in', portIds)
    .where('current_dns_name', '<>', '')
    .orderBy('ip_address');
}

type PublishedAddress = InferResult<ReturnType<typeof publishedAddresses>>[number];

/** A port with addresses in subnets that ask to be published shows only those. */
function publicationOf(rows: readonly PublishedAddress[]): Publication | undefined {
  const [first] = rows;
  if (!first) return undefined;
  const someChosen = rows.some(({ is_chosen }) => is_chosen);
  const addresses = (shown: boolean): string[] =>
    rows.filter(({ is_chosen }) => (!someChosen || Boolean(is_chosen)) === shown).map(({ address }) => address);
  const { id, project_id, name, domain } = first;
  return { holder: `port ${id}`, project_id, name, domain, addresses: addresses(true), hidden: addresses(false) };
}

/** Which ports external DNS shows, and with which addresses. Without a driver none of this reads anything. */
@Injectable()
export class PublishedPorts {
  constructor(
    private readonly dns: ExternalDns,
    private readonly ranges: SegmentRanges,
  ) {}

  get enabled(): boolean {
    return this.dns.enabled;
  }

  /** The zone for a named port of this network, or the empty string if it is not to be published. */
  async zoneFor(session: Session, viewer: Viewer, network_id: string, portDomain: string): Promise<string> {
    const { network, segments } = await allNamed({
      network: session.row(factsOfNetwork(network_id)),
      segments: session.find(SegmentRow, { network_id, is_dynamic: false }),
    });
    const domain = portDomain || network?.dns_domain;
    if (!network || !domain) return '';
    const published =
      network.has_published_subnet ||
      (!network.is_external && (await this.#isProviderNetwork(session, network.project_id, segments)));
    return published ? this.dns.zoneOf(domain, viewer) : '';
  }

  async add(tx: Transaction, ids: readonly string[], actor: Viewer): Promise<void> {
    if (!this.enabled || ids.length === 0) return;
    const created = await this.#read(tx, ids);
    for (const id of ids) this.dns.replace(tx, undefined, created(id), actor);
  }

  /** Publishes whatever `change` does to these ports, which may be to delete them. */
  async following<T>(tx: Transaction, ids: readonly string[], change: () => Promise<T>, actor?: Viewer): Promise<T> {
    if (!this.enabled || ids.length === 0) return change();
    const before = await this.#read(tx, ids);
    const result = await change();
    const after = await this.#read(tx, ids);
    for (const id of ids) this.dns.replace(tx, before(id), after(id), actor);
    return result;
  }

  /** Whether an operator wired the network to the outside, as opposed to a project having been handed its segment. */
  async #isProviderNetwork(session: Session, project_id: string | null, segments: SegmentRow[]): Promise<boolean> {
    const [segment, another] = segments;
    if (!segment || another) return another !== undefined;
    const { network_type: type, physical_network, segmentation_id: id } = segment;
    if (id === null || (type !== 'vlan' && type !== 'geneve' && type !== 'vxlan')) return type === 'flat';
    const ranges = await this.ranges.open(session, type, physical_network, project_id);
    return !ranges.some(({ minimum, maximum }) => minimum <= id && id <= maximum);
  }

  async #read(session: Session, ids: readonly string[]): Promise<(id: string) => Publication | undefined> {
    const rows = await session.rows(publishedAddresses(ids));
    const byPort = Map.groupBy(rows, ({ id }) => id);
    return (id) => publicationOf(byPort.get(id) ?? []);
  }
}
