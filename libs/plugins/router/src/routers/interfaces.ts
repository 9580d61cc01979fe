import { randomUUID } from 'node:crypto';
import { Subnets, type FixedIp, type Subnet } from '@deuteron/core/addressing';
import { DeviceIDNotOwnedByTenant, PortInUse, Ports, type Port } from '@deuteron/core/ports';
import { SHARED } from '@deuteron/core/resources';
import { Cidr, overlapsAnyOf, toNumber, versionOf } from '@deuteron/ip';
import {
  DeviceOwner,
  Locks,
  NetworkRbacRow,
  PortRow,
  ROUTER_INTERFACE_OWNERS,
  RouterPortRow,
  SubnetRow,
} from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { BadRequest, byIds, EVERYTHING } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import type { Actor } from '../actor.js';
import { RouterInterfaceNotFound, RouterInterfaceNotFoundForSubnet, SubnetMismatchForPort } from '../errors.js';
import { InternalPorts } from '../floating-ips/internal-ports.js';
import { RouterLimits } from '../options.js';
import { ConfiguredRouterBackend } from '../router-backend.js';
import { checkInterfacesCanChange } from './dependents.js';
import { readdress } from './readdress.js';
import { checkNoOverlap, fixedIpsOf, routerChangeLocks, routerPortsOf, type RouterPort } from './router-ports.js';
import type { InterfaceRequest, RouterInterface, RouterRef } from './router.resource.js';
import { unlistedPortsOf } from './unlisted-ports.js';

function described(
  router: RouterRef,
  { id: port_id, project_id, network_id }: Pick<RouterPort, 'id' | 'project_id' | 'network_id'>,
  addresses: readonly FixedIp[],
): RouterInterface {
  const subnet_ids = [...new Set(addresses.map(({ subnet_id }) => subnet_id))];
  return { id: router.id, project_id, port_id, network_id, subnet_id: subnet_ids[0] ?? null, subnet_ids };
}

function checkAdvertisable({ id, ipv6_ra_mode, ipv6_address_mode }: Subnet): void {
  if (ipv6_address_mode !== null && ipv6_ra_mode === null)
    throw new BadRequest(`Subnet ${id} has no ipv6_ra_mode, so it expects its advertisements from an outside router.`);
}

/** On another project's subnet, the addresses outside the pools are that project's to route from. */
function checkMayRouteFrom(actor: Actor, port: Port, subnet: Subnet): void {
  if (actor.isAdmin || subnet.project_id === actor.projectId) return;
  const pooled = overlapsAnyOf(
    subnet.allocation_pools.map(({ start, end }) => ({ first: toNumber(start), last: toNumber(end) })),
  );
  const outside = port.fixed_ips.find((ip) => ip.subnet_id === subnet.id && !pooled(Cidr.parse(ip.ip_address)));
  if (outside)
    throw new BadRequest(
      `${outside.ip_address} is outside the allocation pools of another project's subnet ${subnet.id}.`,
    );
}

export function checkInterfaceAddresses(portId: string, addresses: readonly FixedIp[]): void {
  if (addresses.length === 0) throw new BadRequest(`Port ${portId} needs a fixed IP to be a router's interface.`);
  if (addresses.filter(({ ip_address }) => versionOf(ip_address) === 4).length > 1)
    throw new BadRequest(`Port ${portId} has several IPv4 addresses, and a router's interface can have one.`);
}

@Injectable()
export class Interfaces {
  constructor(
    private readonly ports: Ports,
    private readonly subnets: Subnets,
    private readonly internalPorts: InternalPorts,
    private readonly backend: ConfiguredRouterBackend,
    private readonly config: Config,
  ) {}

  async add(tx: Transaction, actor: Actor, router: RouterRef, request: InterfaceRequest): Promise<RouterInterface> {
    if (request.port_id === undefined) return this.#addSubnet(tx, actor, router, request.subnet_id);
    if (request.subnet_id !== undefined) throw new BadRequest('Give a subnet_id or a port_id, not both.');
    return this.#addPort(tx, actor, router, request.port_id);
  }

  /** By subnet, a port that is on other subnets too only loses its address. Otherwise it is deleted. */
  async remove(tx: Transaction, actor: Actor, router: RouterRef, request: InterfaceRequest): Promise<RouterInterface> {
    const { before, unlisted } = await tx.lock(routerChangeLocks(router.id), () => ({
      before: routerPortsOf(tx, router.id),
      unlisted: unlistedPortsOf(tx, router.id, ROUTER_INTERFACE_OWNERS),
    }));
    const routerPort = await this.#named(tx, actor, router, [...before, ...unlisted], request);
    const staying = request.port_id
      ? []
      : routerPort.addresses.filter(({ subnet_id }) => subnet_id !== request.subnet_id);
    const remainder = { ...routerPort, addresses: staying };
    await checkInterfacesCanChange(tx, actor, {
      routerId: router.id,
      before,
      after: before.map((each) => (each === routerPort ? remainder : each)),
    });

    if (staying.length > 0) {
      await readdress(tx, this.ports, routerPort, fixedIpsOf(remainder));
      await this.internalPorts.followAddresses(tx, routerPort.id, staying);
    } else {
      await this.internalPorts.releaseInterface(tx, actor, routerPort.id);
      await this.ports.remove(tx, [routerPort]);
    }
    return described(
      router,
      routerPort,
      routerPort.addresses.filter((address) => !staying.includes(address)),
    );
  }

  async #addSubnet(tx: Transaction, actor: Actor, router: RouterRef, subnet_id: string): Promise<RouterInterface> {
    // Revising the subnet keeps its gateway_ip from changing until the interface is there to hold it.
    const locks = [...routerChangeLocks(router.id), Locks.revise(SubnetRow, [subnet_id])];
    const { routerPorts, subnet } = await tx.lock(locks, () => ({
      routerPorts: routerPortsOf(tx, router.id),
      subnet: this.subnets.get(tx, actor, subnet_id),
    }));
    const { network_id, gateway_ip } = subnet;
    if (gateway_ip === null) throw new BadRequest(`Subnet ${subnet_id} has no gateway_ip for the router to take.`);
    await this.#checkMayTakeGateway(tx, actor, subnet);
    checkAdvertisable(subnet);
    await checkNoOverlap(tx, routerPorts, [subnet]);

    const address = { subnet_id, ip_address: gateway_ip };
    // One port advertises all the IPv6 prefixes of a network.
    const advertiser = routerPorts.find(
      (routerPort) =>
        !routerPort.isGateway &&
        routerPort.network_id === network_id &&
        routerPort.addresses.some(({ cidr }) => versionOf(cidr) === 6),
    );
    if (subnet.ip_version === 6 && advertiser) {
      await readdress(tx, this.ports, advertiser, [...fixedIpsOf(advertiser), address]);
      return described(router, advertiser, [address]);
    }
    this.#checkRoom(routerPorts);
    const device_owner = await this.backend.get().interfaceOwner(tx, router.id);
    const port = { id: randomUUID(), network_id, project_id: router.project_id ?? '' };
    await this.ports.create(tx, EVERYTHING, [{ ...port, device_id: router.id, device_owner, fixed_ips: [address] }]);
    await tx.insert(RouterPortRow, [{ router_id: router.id, port_id: port.id, port_type: device_owner }]);
    return described(router, port, [address]);
  }

  async #addPort(tx: Transaction, actor: Actor, router: RouterRef, port_id: string): Promise<RouterInterface> {
    const locks = [...routerChangeLocks(router.id), Locks.revise(PortRow, [port_id])];
    const { routerPorts, port } = await tx.lock(locks, () => ({
      routerPorts: routerPortsOf(tx, router.id),
      port: this.ports.get(tx, actor, port_id),
    }));
    if (port.device_id !== '') throw new PortInUse(port_id, `it is attached to the device ${port.device_id}`);
    if (port.trunk_details) throw new PortInUse(port_id, `it is the parent of trunk ${port.trunk_details.trunk_id}`);
    if (!actor.isAdmin && port.project_id !== router.project_id) throw new DeviceIDNotOwnedByTenant(router.id);
    checkInterfaceAddresses(port_id, port.fixed_ips);
    this.#checkRoom(routerPorts);
    const reply = described(router, port, port.fixed_ips);
    const subnets = await this.subnets.read(tx, byIds(EVERYTHING, reply.subnet_ids));
    for (const subnet of subnets) {
      checkAdvertisable(subnet);
      checkMayRouteFrom(actor, port, subnet);
    }
    await checkNoOverlap(tx, routerPorts, subnets);

    const device_owner = await this.backend.get().interfaceOwner(tx, router.id);
    // A distributed interface is bound on each of its router's hosts, and has no host of its own.
    const unbinding = device_owner === DeviceOwner.distributedInterface && { 'binding:host_id': '' };
    await this.ports.update(tx, EVERYTHING, port, { device_id: router.id, device_owner, ...unbinding });
    await tx.insert(RouterPortRow, [{ router_id: router.id, port_id, port_type: device_owner }]);
    return reply;
  }

  #checkRoom(routerPorts: readonly RouterPort[]): void {
    const interfaces = routerPorts.filter(({ isGateway }) => !isGateway);
    this.config.get(RouterLimits).check('max_router_interfaces', interfaces.length + 1);
  }

  /** Sharing a network with everyone does not give its gateway addresses away; sharing it with one project does. */
  async #checkMayTakeGateway(tx: Transaction, actor: Actor, { id, network_id, project_id }: Subnet): Promise<void> {
    if (actor.isAdmin || project_id === actor.projectId) return;
    const entry = { object_id: network_id, action: SHARED, target_project: actor.projectId ?? '' };
    if (!(await tx.findOne(NetworkRbacRow, entry)))
      throw new BadRequest(`Subnet ${id} is another project's: attach a port of your own on it instead.`);
  }

  async #named(
    tx: Transaction,
    actor: Actor,
    router: RouterRef,
    routerPorts: readonly RouterPort[],
    request: InterfaceRequest,
  ): Promise<RouterPort> {
    const interfaces = routerPorts.filter(({ isGateway }) => !isGateway);
    const isOnSubnet = (routerPort: RouterPort): boolean =>
      routerPort.addresses.some(({ subnet_id }) => subnet_id === request.subnet_id);
    if (request.port_id === undefined) {
      const routerPort = interfaces.find(isOnSubnet);
      if (routerPort) return routerPort;
      const subnet = await this.subnets.get(tx, actor, request.subnet_id);
      throw new RouterInterfaceNotFoundForSubnet(router.id, subnet.id);
    }
    const routerPort = interfaces.find(({ id }) => id === request.port_id);
    if (!routerPort) throw new RouterInterfaceNotFound(router.id, request.port_id);
    if (request.subnet_id !== undefined && !isOnSubnet(routerPort))
      throw new SubnetMismatchForPort(routerPort.id, request.subnet_id);
    return routerPort;
  }
}
