import { hostOf, PortDnsRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { apiError, HTTPBadRequest, type Viewer } from '@deuteron/platform/rest';
import { Config, Section, StringOption } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import type { Port, PortPatch } from '../port.resource.js';
import { syncNamesakes, wouldDisplace, type Named } from './namesakes.js';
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

  async store(
    tx: Transaction,
    viewer: Viewer,
    before: Named & Pick<Port, 'dns_domain'>,
    patch: PortPatch,
  ): Promise<void> {
    const { dns_name = before.dns_name, dns_domain = before.dns_domain } = patch;
    if (!this.#named || (dns_name === before.dns_name && dns_domain === before.dns_domain)) return;
    this.#check(dns_name);
    const mayPublish = this.published.enabled && dns_name !== '';
    const zone = mayPublish ? await this.published.zoneFor(tx, viewer, before.network_id, dns_domain) : '';
    const publication = {
      current_dns_name: zone && dns_name,
      current_dns_domain: zone,
      // What is to be withdrawn travels in the outbox.
      previous_dns_name: '',
      previous_dns_domain: '',
    };
    await tx.upsert(PortDnsRow, [{ port_id: before.id, dns_name, dns_domain, ...publication }]);
    const after = { ...before, dns_name };
    const found = await syncNamesakes(tx, [before, after]);
    const domain = this.#domain.slice(0, -1);
    const renamed = hostOf(dns_name, domain) !== hostOf(before.dns_name, domain);
    if (renamed && wouldDisplace(after, found, domain)) throw new DnsNameInUse(dns_name);
  }

  #check(name: string): void {
    const suffix = `.${this.#domain}`;
    if (name.endsWith('.') && !name.endsWith(suffix))
      throw new HTTPBadRequest(`A dns_name that is a FQDN must end with ${suffix}`);
    if (!name.endsWith('.') && name.length + suffix.length > 255)
      throw new HTTPBadRequest(`The dns_name is too long to be followed by ${suffix}`);
  }
}
