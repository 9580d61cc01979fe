/** A router's namespace: one port on the external network, and one on the transit network that leads to the router. */
import type { VpnPort } from '@deuteron/bus';
import { ADDRESS_BITS, Cidr, toAddress, versionOf } from '@deuteron/ip';
import type { LocalSwitch, Namespace, Plug, Route } from '@deuteron/node/host';
import type { Attachment } from './server.js';

const TRANSIT_PREFIX_LENGTH = 28;
/** The kernel prefers the policy with the lowest number, and the daemons use far lower ones. */
const LOWEST_PRIORITY = String(2 ** 31 - 1);
const USERSPACE_DEVICE = 'ipsec0';

export interface Layout {
  readonly external: Plug;
  readonly transit: Plug;
  readonly addresses: ReadonlyMap<string, readonly string[]>;
  readonly routes: readonly Route[];
  readonly localCidrs: readonly string[];
}

export function layoutOf(attachment: Attachment, localCidrs: readonly string[], inUserspace: boolean): Layout {
  const { gw_port, transit_port, transit_gateway_ip, subnets } = attachment;
  const external = { ...plugOf('vg', gw_port), mtu: attachment.external_network.mtu };
  const transit = plugOf('vr', transit_port);
  const externalAddresses = gw_port.fixed_ips.flatMap(({ subnet_id, ip_address }) =>
    subnets.filter(({ id }) => id === subnet_id).map(({ cidr }) => `${ip_address}/${Cidr.parse(cidr).prefixLength}`),
  );
  const defaultRoutes = ['0.0.0.0/0', '::/0'].flatMap((to) => {
    const via = subnets.find(({ ip_version, gateway_ip }) => ip_version === versionOf(to) && gateway_ip)?.gateway_ip;
    return via ? { to, via, device: external.device } : [];
  });
  const inwardRoutes = localCidrs
    .filter((to) => versionOf(to) === versionOf(transit_gateway_ip))
    .map((to) => ({ to, via: transit_gateway_ip, device: transit.device }));
  return {
    external,
    transit,
    addresses: new Map([
      [external.device, externalAddresses],
      [transit.device, transit_port.fixed_ips.map(({ ip_address }) => `${ip_address}/${TRANSIT_PREFIX_LENGTH}`)],
      // kernel-libipsec installs an SA only if the gateway has an address in the local subnet. No port has this one.
      ['lo', inUserspace ? localCidrs.map(networkAddressOf) : []],
    ]),
    routes: [...defaultRoutes, ...inwardRoutes],
    localCidrs,
  };
}

export async function setUpNamespace(namespace: Namespace, localSwitch: LocalSwitch, layout: Layout): Promise<void> {
  await namespace.ensure();
  await namespace.sysctl({ 'net.ipv4.ip_forward': 1, 'net.ipv6.conf.all.forwarding': 1 });
  await localSwitch.setPlugs(namespace, [layout.external, layout.transit]);
  await blockCleartext(namespace, layout);
  for (const [device, addresses] of layout.addresses) await namespace.setAddresses(device, addresses);
  await namespace.setRoutes(layout.routes);
}

/**
 * The namespace forwards, so without this it would send a project's packets to the external network in clear while a
 * tunnel is down, and let that network's packets into the project.
 */
export async function blockCleartext(namespace: Namespace, { external, transit, localCidrs }: Layout): Promise<void> {
  const block = (...selector: string[]) =>
    namespace.ip('xfrm', 'policy', 'update', ...selector, 'action', 'block', 'priority', LOWEST_PRIORITY);
  for (const cidr of localCidrs) {
    await block('src', cidr, 'dev', external.device, 'dir', 'out');
    await block('dst', cidr, 'dir', 'fwd');
  }
  await namespace.sysctl({
    // Drops what comes from the router's other subnets.
    [`net.ipv4.conf.${transit.device}.rp_filter`]: 1,
    'net.ipv4.conf.all.rp_filter': 0,
    // The kernel cannot know that what kernel-libipsec hands it has come through a tunnel.
    [`net.ipv4.conf.${USERSPACE_DEVICE}.disable_policy`]: 1,
    [`net.ipv6.conf.${USERSPACE_DEVICE}.disable_policy`]: 1,
  });
}

/** The names are those that Neutron's agent uses. */
function plugOf(prefix: string, { id, mac_address }: VpnPort): Plug {
  return { portId: id, mac: mac_address, device: `${prefix}${id.slice(0, 12)}`, tap: `tap${id.slice(0, 11)}` };
}

function networkAddressOf(cidr: string): string {
  const { first, version } = Cidr.parse(cidr);
  return `${toAddress(first, version)}/${ADDRESS_BITS[version]}`;
}
