/** Under OVN all routers are of one kind, and no host is bound to their ports. */
import { DistributionOptions } from '@deuteron/backends/ovn/drivers';
import {
  deleteFrom,
  DeviceOwner,
  FloatingIpRow,
  Locks,
  PortRow,
  ProviderAssociationRow,
  ROUTER_INTERFACE_OWNERS,
  RouterExtrasRow,
  RouterPortRow,
  RouterRow,
  selectFrom,
} from '@deuteron/model';
import { allNamed } from '@deuteron/platform/runtime';
import { clearHosts } from './ports.js';
import { about, idsOf, type StepReader } from './step.js';

const AGENT_PROVIDERS = ['single_node', 'ha', 'dvr', 'dvrha'];

export const routersStep: StepReader = async (session, { config, servedPlugins }) => {
  const { all, routerPorts, floatingIps } = await allNamed({
    all: session.rows(
      selectFrom('routers')
        .leftJoin('providerresourceassociations', 'resource_id', 'id')
        .leftJoin('router_extra_attributes', 'router_id', 'id')
        .select(['id', 'provider_name', 'distributed']),
    ),
    routerPorts: session.rows(
      selectFrom('routerports')
        .innerJoin('ports', 'id', 'port_id')
        .select(['id', 'router_id', 'device_owner'])
        .where('device_owner', 'in', [...ROUTER_INTERFACE_OWNERS, DeviceOwner.routerGateway]),
    ),
    floatingIps: session.rows(
      selectFrom('floatingips').select('id').where('fixed_port_id', 'is not', null).where('status', '<>', 'ACTIVE'),
    ),
  });
  const routers = all.filter(({ provider_name }) => provider_name === null || AGENT_PROVIDERS.includes(provider_name));
  const routerIds = new Set(idsOf(routers));
  const ports = routerPorts.filter(({ router_id }) => routerIds.has(router_id));
  const interfaces = idsOf(ports.filter(({ device_owner }) => device_owner !== DeviceOwner.routerGateway));
  const distributed = config.get(DistributionOptions).enable_distributed_floating_ip;
  return {
    changes: [
      about(routers, 'Routers get the provider ovn'),
      about(ports, `Routers' ports are unbound, and their interfaces get the owner ${DeviceOwner.routerInterface}`),
    ],
    warnings: [
      about(
        distributed ? [] : routers.filter((router) => router.distributed),
        "These routers' floating IPs move to the gateway chassis. To keep them on their servers' hosts, set [ovn] enable_distributed_floating_ip",
      ),
    ],
    blockers: [about(servedPlugins.includes('router') ? [] : routers, 'Routers need ovn-router in service_plugins')],
    async apply(tx) {
      const resource_id = [...routerIds];
      await tx.lock([
        Locks.revise(RouterRow, resource_id),
        Locks.revise(PortRow, idsOf(ports)),
        Locks.revise(FloatingIpRow, idsOf(floatingIps)),
      ]);
      await tx.replace(
        ProviderAssociationRow,
        { resource_id },
        resource_id.map((id) => ({ resource_id: id, provider_name: 'ovn' })),
      );
      await tx.update(RouterExtrasRow, { router_id: resource_id }, { ha: true, distributed, ha_vr_id: null });
      await tx.update(PortRow, { id: interfaces }, { device_owner: DeviceOwner.routerInterface });
      await tx.update(RouterPortRow, { port_id: interfaces }, { port_type: DeviceOwner.routerInterface });
      await tx.execute(deleteFrom('ml2_distributed_port_bindings'));
      await clearHosts(tx, idsOf(ports));
      await tx.update(FloatingIpRow, { id: idsOf(floatingIps) }, { status: 'ACTIVE' });
    },
  };
};
