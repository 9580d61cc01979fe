import { SegmentRanges } from '@deuteron/core/networks';
import { SegmentRow } from '@deuteron/model';
import { sql, type Session, type Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { ExternalDns, type Publication } from './external-dns.js';

interface NetworkFacts {
  project_id: string | null;
  dns_domain: string | null;
  is_external: number;
  has_published_subnet: number;
}

interface PublishedAddress extends Pick<Publication, 'project_id' | 'name' | 'domain'> {
  id: string;
  address: string;
  is_chosen: number;
}

/** A port with addresses in subnets that ask to be published shows only those. */
function publicationOf(rows: readonly PublishedAddress[]): Publication | undefined {
  const [first] = rows;
  if (!first) return undefined;
  const choosy = rows.some(({ is_chosen }) => is_chosen);
  const addresses = (shown: boolean): string[] =>
    rows.filter(({ is_chosen }) => (!choosy || is_chosen === 1) === shown).map(({ address }) => address);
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
    const [network, segments] = await Promise.all([
      session.row<NetworkFacts>(sql`
        SELECT project_id, (SELECT dns_domain FROM networkdnsdomains WHERE network_id = n.id) AS dns_domain,
          EXISTS (SELECT 1 FROM externalnetworks WHERE network_id = n.id) AS is_external,
          EXISTS (SELECT 1 FROM subnets JOIN subnet_dns_publish_fixed_ips ON subnet_id = subnets.id
            WHERE network_id = n.id) AS has_published_subnet
        FROM networks n WHERE id = ${network_id}`),
      session.find(SegmentRow, { network_id, is_dynamic: false }),
    ]);
    const domain = portDomain || network?.dns_domain;
    if (!network || !domain) return '';
    const published =
      network.has_published_subnet || (!network.is_external && (await this.#isProviders(session, network, segments)));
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
  async #isProviders(session: Session, { project_id }: NetworkFacts, segments: SegmentRow[]): Promise<boolean> {
    const [segment, another] = segments;
    if (!segment || another) return another !== undefined;
    const { network_type: type, physical_network, segmentation_id: id } = segment;
    if (id === null || (type !== 'vlan' && type !== 'geneve' && type !== 'vxlan')) return type === 'flat';
    const ranges = await this.ranges.open(session, type, physical_network, project_id);
    return !ranges.some(({ minimum, maximum }) => minimum <= id && id <= maximum);
  }

  async #read(session: Session, ids: readonly string[]): Promise<(id: string) => Publication | undefined> {
    const rows = await session.rows<PublishedAddress>(sql`
      SELECT STRAIGHT_JOIN ports.id, project_id, current_dns_name AS name, current_dns_domain AS domain,
        ip_address AS address, chosen.subnet_id IS NOT NULL AS is_chosen
      FROM portdnses dns JOIN ports ON ports.id = dns.port_id JOIN ipallocations ip ON ip.port_id = dns.port_id
      LEFT JOIN subnet_dns_publish_fixed_ips chosen ON chosen.subnet_id = ip.subnet_id
      WHERE dns.port_id IN (${ids}) AND current_dns_name <> '' ORDER BY ip_address`);
    const byPort = Map.groupBy(rows, ({ id }) => id);
    return (id) => publicationOf(byPort.get(id) ?? []);
  }
}
