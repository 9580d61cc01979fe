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

interface Mapping {
  readonly name: string;
  readonly protocol: string;
  readonly inRange: boolean;
  readonly from: string;
  readonly to: string;
}

/** A range leads to a range of its own length, or to a single port. */
function mappingsOf(forwarding: Forwarding, { id, floating_ip_address }: FloatingIpState): Mapping[] {
  const { protocol, external_port_start, external_port_end, internal_port_start, internal_port_end } = forwarding;
  const length = external_port_end - external_port_start + 1;
  const inRange = length > 1;
  return Array.from({ length }, (_, offset) => ({
    name: `pf-floatingip-${id}-${protocol}${inRange ? `-${external_port_start + offset}` : ''}`,
    protocol,
    inRange,
    from: `${floating_ip_address}:${external_port_start + offset}`,
    to: `${forwarding.internal_ip_address}:${Math.min(internal_port_start + offset, internal_port_end)}`,
  }));
}

export function balancersOf(floatingIp: FloatingIpState, routerId: string): Draft[] {
  // The switches have them too, so that a forwarding also works from inside.
  const parents = [routerBalancers.of(routerId), ...floatingIp.network_ids.map((id) => switchBalancers.of(id))];
  const externalIds = {
    [ExternalId.deviceOwner]: FORWARDING_OWNER,
    [ExternalId.fipId]: floatingIp.id,
    [ExternalId.routerName]: routerName(routerId),
  };
  const mappings = floatingIp.forwardings.flatMap((forwarding) => mappingsOf(forwarding, floatingIp));
  return Array.from(
    Map.groupBy(mappings, ({ name }) => name),
    ([name, group]) => {
      const values = {
        name,
        protocol: group[0]?.protocol,
        vips: Object.fromEntries(group.map(({ from, to }) => [from, to])),
        // Without a revision, the rows of a range are not all rewritten whenever the floating IP changes.
        external_ids: group[0]?.inRange ? externalIds : { ...externalIds, ...revisionExternalId(floatingIp) },
      };
      return forwardingBalancer.row(values, ...parents);
    },
  );
}
