/** Port forwardings, laid out as Neutron does: a load balancer for each protocol, and one more for each port of a range. */
import { Lookup, Rows, type Draft, type Observed } from '@deuteron/backends/ovn/engine';
import { ExternalId, routerName } from '@deuteron/ovn-schema';
import { revisionExternalId } from '../common.js';
import { logicalSwitch } from '../networks/network.js';
import { logicalRouter, routerIdIn } from '../routers/rows.js';
import type { FloatingIpState, Forwarding } from './load.js';

const FORWARDING_OWNER = 'port_forwarding_plugin';

const routerBalancers = logicalRouter.holder('load_balancer');
const switchBalancers = logicalSwitch.holder('load_balancer');

export const forwardingBalancer = new Rows('Load_Balancer', {
  owner: ({ external_ids }) =>
    external_ids[ExternalId.deviceOwner] === FORWARDING_OWNER ? external_ids[ExternalId.fipId] : undefined,
  heldBy: [routerBalancers, switchBalancers],
  identifiedBy: ['name'],
  columns: ['protocol', 'vips'],
  byEntry: ['vips'],
  mapKeys: {
    external_ids: [ExternalId.deviceOwner, ExternalId.fipId, ExternalId.routerName, ExternalId.revisionNumber],
  },
});

const balancersByRouter = new Lookup('Load_Balancer', (row) =>
  row.external_ids[ExternalId.deviceOwner] === FORWARDING_OWNER ? routerIdIn(row) : undefined,
);

export function forwardingFloatingIpsOf(observed: Observed, routerId: string): string[] {
  const balancers = observed.find(balancersByRouter, routerId);
  return [...new Set(balancers.flatMap(({ external_ids }) => external_ids[ExternalId.fipId] ?? []))];
}

const isRange = ({ external_port_start, external_port_end }: Forwarding) => external_port_end > external_port_start;

/** A range leads to a range of its own length, or to a single port. */
function mappingOf(address: string, forwarding: Forwarding, port: number): [from: string, to: string] {
  const { external_port_start, internal_ip_address, internal_port_start, internal_port_end } = forwarding;
  const internalPort = Math.min(internal_port_start + port - external_port_start, internal_port_end);
  return [`${address}:${port}`, `${internal_ip_address}:${internalPort}`];
}

export function* balancersOf(floatingIp: FloatingIpState, routerId: string): Generator<Draft> {
  const { id, floating_ip_address: address, forwardings } = floatingIp;
  // The switches have them too, so that a forwarding also works from inside.
  const parents = [routerBalancers.of(routerId), ...floatingIp.network_ids.map((each) => switchBalancers.of(each))];
  const externalIds = {
    [ExternalId.deviceOwner]: FORWARDING_OWNER,
    [ExternalId.fipId]: id,
    [ExternalId.routerName]: routerName(routerId),
  };
  const singles = forwardings.filter((forwarding) => !isRange(forwarding));
  for (const [protocol, group] of Map.groupBy(singles, ({ protocol }) => protocol)) {
    const vips = Object.fromEntries(group.map((each) => mappingOf(address, each, each.external_port_start)));
    const external_ids = { ...externalIds, ...revisionExternalId(floatingIp) };
    yield forwardingBalancer.row({ name: `pf-floatingip-${id}-${protocol}`, protocol, vips, external_ids }, ...parents);
  }
  for (const forwarding of forwardings.filter(isRange)) {
    const { protocol, external_port_start, external_port_end } = forwarding;
    for (let port = external_port_start; port <= external_port_end; port++) {
      const name = `pf-floatingip-${id}-${protocol}-${port}`;
      const vips = Object.fromEntries([mappingOf(address, forwarding, port)]);
      // Without a revision, the rows of a range are not all rewritten whenever the floating IP changes.
      yield forwardingBalancer.row({ name, protocol, vips, external_ids: externalIds }, ...parents);
    }
  }
}
