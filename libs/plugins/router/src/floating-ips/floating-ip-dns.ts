import { ExternalDns, type Publication } from '@deuteron/core/ports';
import { FloatingIpDnsRow, selectFrom, type FloatingIpRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { BadRequest, type Viewer } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import type { NewFloatingIp } from './floating-ip.resource.js';

type Published = Pick<FloatingIpRow, 'id' | 'project_id' | 'floating_ip_address' | 'fixed_port_id'>;
type Name = Pick<FloatingIpDnsRow, 'dns_name' | 'dns_domain'>;

const NO_NAME: Name = { dns_name: '', dns_domain: '' };

function publicationOf(floatingIp: Published, row: FloatingIpDnsRow | undefined): Publication | undefined {
  if (!row?.published_dns_domain) return undefined;
  const { id, project_id, floating_ip_address } = floatingIp;
  return {
    holder: `floating IP ${id}`,
    project_id,
    name: row.published_dns_name,
    domain: row.published_dns_domain,
    addresses: [floating_ip_address],
  };
}

/** A floating IP is published under its own name or, lacking one, under its port's. Without a driver it has no name. */
@Injectable()
export class FloatingIpDns {
  constructor(private readonly dns: ExternalDns) {}

  async add(tx: Transaction, viewer: Viewer, floatingIp: Published, body: NewFloatingIp): Promise<void> {
    if (!this.dns.enabled) return;
    const { dns_name, dns_domain } = { ...NO_NAME, ...body };
    if (dns_domain && !dns_name) throw new BadRequest('dns_domain cannot be specified without a dns_name.');
    if (dns_name && !dns_domain) throw new BadRequest('dns_name cannot be specified without a dns_domain.');
    const own = { dns_name, dns_domain };
    const shown = dns_name ? own : await this.#nameOfPort(tx, floatingIp.fixed_port_id);
    await this.#store(tx, viewer, floatingIp, undefined, shown && this.#rowFor(viewer, floatingIp, own, shown));
  }

  /** For a floating IP, as it was, that is associated with `portId` from now on. */
  async follow(tx: Transaction, viewer: Viewer, floatingIp: Published, portId: string | null): Promise<void> {
    if (!this.dns.enabled) return;
    const { row, shown } = await allNamed({
      row: tx.findOne(FloatingIpDnsRow, { floatingip_id: floatingIp.id }),
      shown: this.#nameOfPort(tx, portId),
    });
    // Keywords were filled in for whoever associated it, and another caller's update must not move the name.
    const stays = portId === floatingIp.fixed_port_id && shown?.dns_name === row?.published_dns_name;
    if (row?.dns_name || stays) return;
    await this.#store(tx, viewer, floatingIp, row, shown && this.#rowFor(viewer, floatingIp, NO_NAME, shown));
  }

  /** For floating IPs that are about to be deleted. */
  async withdraw(tx: Transaction, floatingIps: readonly Published[], actor?: Viewer): Promise<void> {
    if (!this.dns.enabled) return;
    const rows = await tx.find(FloatingIpDnsRow, { floatingip_id: floatingIps.map(({ id }) => id) });
    const rowOf = new Map(rows.map((row) => [row.floatingip_id, row]));
    for (const each of floatingIps) this.dns.replace(tx, publicationOf(each, rowOf.get(each.id)), undefined, actor);
  }

  async #nameOfPort(tx: Transaction, id: string | null): Promise<Name | undefined> {
    if (id === null) return undefined;
    return tx.row(
      selectFrom('ports')
        .innerJoin('portdnses as dns', 'dns.port_id', 'ports.id')
        .innerJoin('networkdnsdomains as network', 'network.network_id', 'ports.network_id')
        .select(['dns.dns_name', 'network.dns_domain'])
        .where('ports.id', '=', id)
        .where('dns.dns_name', '<>', ''),
    );
  }

  #rowFor(viewer: Viewer, { id }: Published, own: Name, shown: Name): FloatingIpDnsRow {
    const published_dns_domain = this.dns.zoneOf(shown.dns_domain, viewer);
    return { floatingip_id: id, ...own, published_dns_name: shown.dns_name, published_dns_domain };
  }

  async #store(
    tx: Transaction,
    actor: Viewer,
    floatingIp: Published,
    old?: FloatingIpDnsRow,
    row?: FloatingIpDnsRow,
  ): Promise<void> {
    this.dns.replace(tx, publicationOf(floatingIp, old), publicationOf(floatingIp, row), actor);
    if (row) await tx.upsert(FloatingIpDnsRow, [row]);
    else if (old) await tx.delete(FloatingIpDnsRow, { floatingip_id: floatingIp.id });
  }
}
