import { existsSync } from 'node:fs';
import { type LocalSwitch, Namespace } from '@deuteron/node/host';
import type { Config } from '@deuteron/platform/runtime';
import type { MetadataPort } from './bindings.js';
import { Haproxy } from './haproxy.js';
import { haproxyConfig, METADATA_ADDRESS } from './haproxy-config.js';

export const NAMESPACE_PREFIX = 'ovnmeta-';

const HAS_IPV6 = existsSync('/proc/net/if_inet6');

/** The namespace is on a tenant's network: it routes for nobody, and takes no one's advertisements. */
const SYSCTLS = {
  'net.ipv4.ip_forward': 0,
  'net.ipv6.conf.default.accept_ra': 0,
  'net.ipv6.conf.default.disable_ipv6': 0,
};

/** What serves metadata to one network on this node: a namespace, its metadata port and a haproxy. The names are Neutron's. */
export class NetworkProxy {
  readonly namespace: Namespace;
  readonly haproxy: Haproxy;
  private readonly tap: string;
  private readonly device: string;

  constructor(
    private readonly networkId: string,
    private readonly localSwitch: LocalSwitch,
    private readonly config: Config,
  ) {
    this.namespace = new Namespace(NAMESPACE_PREFIX + networkId);
    this.haproxy = new Haproxy(config, networkId, this.namespace);
    this.tap = `tap${networkId.slice(0, 10)}0`;
    this.device = `tap${networkId.slice(0, 10)}1`;
  }

  /** Changes only what differs, whoever left it. */
  async ensure({ portId, mac, mtu, addresses }: MetadataPort): Promise<void> {
    const { namespace, tap, device } = this;
    // The kernel takes IPv6 off a device whose MTU is too small for it.
    const withIpv6 = HAS_IPV6 && (mtu ?? Infinity) >= 1280;
    const wellKnown = [`${METADATA_ADDRESS[4]}/32`, ...(withIpv6 ? [`${METADATA_ADDRESS[6]}/64`] : [])];
    await namespace.ensure();
    await namespace.sysctl(SYSCTLS);
    await this.localSwitch.setPlugs(namespace, [{ portId, mac, mtu, tap, device }]);
    await namespace.setAddresses(device, [...addresses, ...wellKnown]);
    await this.haproxy.ensure(haproxyConfig(this.config, this.networkId, HAS_IPV6));
  }

  async remove(): Promise<void> {
    await this.haproxy.remove();
    await this.localSwitch.unplugTap(this.tap);
    await this.namespace.remove();
  }
}
