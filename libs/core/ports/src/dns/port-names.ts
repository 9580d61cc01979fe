import { hostOf, PortDnsRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { apiError, HTTPBadRequest, type Viewer } from '@deuteron/platform/rest';
import { allNamed, Config, Section, StringOption } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import type { Port, PortPatch } from '../port.resource.js';
import { firstDisplacing, syncNamesakes, type Named } from './namesakes.js';
import { PublishedPorts } from './published-ports.js';

/** The default, under which ports have no names of their own. */
const UNSET_DOMAIN = 'openstacklocal.';

const DnsNameInUse = apiError(
  409,
  'DnsNameInUse',
  (name: string) => `A port of another project has the dns_name ${name} on this network: choose another.`,
);

@Section('DEFAULT')
export class DnsOptions {
  @StringOption('The domain under which ports are named.')
  dns_domain = 'openstacklocal';
}

type NamedInDomain = Named & Pick<Port, 'dns_domain'>;

interface Renaming {
  readonly before: NamedInDomain;
  readonly after: NamedInDomain;
}

function renamingOf(before: NamedInDomain, patch: Pick<PortPatch, 'dns_name' | 'dns_domain'>): Renaming[] {
  const { dns_name = before.dns_name, dns_domain = before.dns_domain } = patch;
  if (dns_name === before.dns_name && dns_domain === before.dns_domain) return [];
  return [{ before, after: { ...before, dns_name, dns_domain } }];
}

/** The DNS names of ports. */
@Injectable()
export class PortNames {
  readonly #domain: string;

  constructor(
    private readonly published: PublishedPorts,
    config: Config,
  ) {
    this.#domain = config
      .get(DnsOptions)
      .dns_domain.toLowerCase()
      .replace(/([^.])$/, '$1.');
  }

  get #named(): boolean {
    return this.#domain !== '' && this.#domain !== UNSET_DOMAIN;
  }

  /** `publishedDomain` is the one under which external DNS has the port, if any. */
  assignment(addresses: Port['fixed_ips'], dnsName: string, publishedDomain: string): Port['dns_assignment'] {
    const domain = (this.#named && publishedDomain) || this.#domain;
    return addresses.map(({ ip_address }) => {
      const hostname = (this.#named && dnsName) || `host-${ip_address.replaceAll(/[.:]/g, '-')}`;
      return {
        ip_address,
        hostname,
        fqdn: hostname.endsWith('.') || domain === '' ? hostname : `${hostname}.${domain}`,
      };
    });
  }

  /** For ports that are being created, in the same few statements however many they are. */
  add(
    tx: Transaction,
    viewer: Viewer,
    ports: readonly (Omit<Named, 'dns_name'> & Pick<PortPatch, 'dns_name' | 'dns_domain'>)[],
  ): Promise<void> {
    const renamings = ports.flatMap((port) => {
      const { id, project_id, network_id } = port;
      return renamingOf({ id, project_id, network_id, dns_name: '', dns_domain: '' }, port);
    });
    return this.#rename(tx, viewer, renamings);
  }

  store(tx: Transaction, viewer: Viewer, before: NamedInDomain, patch: PortPatch): Promise<void> {
    return this.#rename(tx, viewer, renamingOf(before, patch));
  }

  async #rename(tx: Transaction, viewer: Viewer, renamings: readonly Renaming[]): Promise<void> {
    if (!this.#named || renamings.length === 0) return;
    const ports = renamings.map(({ after }) => after);
    for (const { dns_name } of ports) this.#check(dns_name);
    const rows = await this.#rowsOf(tx, viewer, ports);
    // The search is sent after the rows, and so sees them.
    const { found } = await allNamed({
      stored: tx.upsert(PortDnsRow, rows),
      found: syncNamesakes(
        tx,
        renamings.map(({ before }) => before),
        ports,
      ),
    });
    const domain = this.#domain.slice(0, -1);
    const renamed = renamings.flatMap(({ before, after }) =>
      hostOf(after.dns_name, domain) === hostOf(before.dns_name, domain) ? [] : after,
    );
    const displacing = firstDisplacing(renamed, found, domain);
    if (displacing) throw new DnsNameInUse(displacing.dns_name);
  }

  async #rowsOf(tx: Transaction, viewer: Viewer, ports: readonly NamedInDomain[]): Promise<PortDnsRow[]> {
    const alike = Map.groupBy(ports, (port) => [port.network_id, port.dns_domain, port.dns_name !== ''].join());
    const rows = alike.values().map(async (group) => {
      const [{ network_id, dns_domain, dns_name: anyName }] = group as [NamedInDomain];
      const mayPublish = this.published.enabled && anyName !== '';
      const zone = mayPublish ? await this.published.zoneFor(tx, viewer, network_id, dns_domain) : '';
      return group.map(({ id, dns_name }) => ({
        port_id: id,
        dns_name,
        dns_domain,
        current_dns_name: zone && dns_name,
        current_dns_domain: zone,
        // What is to be withdrawn travels in the outbox.
        previous_dns_name: '',
        previous_dns_domain: '',
      }));
    });
    return (await Promise.all(rows)).flat();
  }

  #check(name: string): void {
    const suffix = `.${this.#domain}`;
    if (name.endsWith('.') && !name.endsWith(suffix))
      throw new HTTPBadRequest(`A dns_name that is a FQDN must end with ${suffix}`);
    if (!name.endsWith('.') && name.length + suffix.length > 255)
      throw new HTTPBadRequest(`The dns_name is too long to be followed by ${suffix}`);
  }
}
