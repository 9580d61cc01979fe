import { PortDnsRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { HTTPBadRequest } from '@deuteron/platform/rest';
import { Config, Section, StringOption } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import type { Port, PortPatch } from '../port.resource.js';

/** The default, under which ports have no names of their own. */
const UNSET_DOMAIN = 'openstacklocal.';

@Section('DEFAULT')
export class DnsOptions {
  @StringOption('The domain under which ports are named.')
  dns_domain = 'openstacklocal';
}

/** The DNS names of ports. */
@Injectable()
export class PortNames {
  readonly #domain: string;

  constructor(config: Config) {
    this.#domain = config.get(DnsOptions).dns_domain.replace(/([^.])$/, '$1.');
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
    port_id: string,
    before: Pick<Port, 'dns_name' | 'dns_domain'>,
    patch: PortPatch,
  ): Promise<void> {
    const { dns_name = before.dns_name, dns_domain = before.dns_domain } = patch;
    if (!this.#named || (dns_name === before.dns_name && dns_domain === before.dns_domain)) return;
    this.#check(dns_name);
    const unpublished = {
      current_dns_name: '',
      current_dns_domain: '',
      previous_dns_name: '',
      previous_dns_domain: '',
    };
    await tx.upsert(PortDnsRow, [{ port_id, dns_name, dns_domain, ...unpublished }]);
  }

  #check(name: string): void {
    const suffix = `.${this.#domain}`;
    if (name.endsWith('.') && !name.endsWith(suffix))
      throw new HTTPBadRequest(`A dns_name that is a FQDN must end with ${suffix}`);
    if (!name.endsWith('.') && name.length + suffix.length > 255)
      throw new HTTPBadRequest(`The dns_name is too long to be followed by ${suffix}`);
  }
}
