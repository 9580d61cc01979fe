import { PortInUse, type Port, type PortPatch } from '@deuteron/core/ports';
import {
  DeviceOwner,
  FloatingIpRow,
  IpAllocationRow,
  isNetworkDevice,
  RouterPortRow,
  SubnetRow,
} from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { apiError } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import type { Actor } from './actor.js';
import { InternalPorts } from './floating-ips/internal-ports.js';
import { checkGatewaysCanChange, checkInterfacesCanChange, type RouterPortsChange } from './routers/dependents.js';
import { checkInterfaceAddresses } from './routers/interfaces.js';
import { checkNoOverlap, lockRouterPorts, type RouterPort } from './routers/router-ports.js';

const AddressNeeded = apiError(
  409,
  'ServicePortInUse',
  (port: string, device: string) => `Port ${port} must keep an address for ${device}.`,
);

/** What routing asks of a port that is changed or deleted through the port API. */
@Injectable()
export class RoutedPorts {
  constructor(private readonly internalPorts: InternalPorts) {}

  /** Resolves to whether a floating IP or a forwarding led to one of the ports. */
  beforeDelete(tx: Transaction, actor: Actor, portIds: readonly string[]): Promise<boolean> {
    return this.internalPorts.release(tx, actor, portIds);
  }

  /** `port` is as it was before the patch. Resolves to the change of a router's ports, if it made one. */
  async afterUpdate(
    tx: Transaction,
    actor: Actor,
    port: Port,
    patch: PortPatch,
  ): Promise<RouterPortsChange | undefined> {
    const { device_id = port.device_id, device_owner = port.device_owner } = patch;
    const detached = device_id !== port.device_id || device_owner !== port.device_owner;
    if (patch.fixed_ips === undefined && !(detached && isNetworkDevice(port.device_owner))) return undefined;

    const port_id = port.id;
    const { addresses, routerPort, floatingIp } = await allNamed({
      addresses: tx.find(IpAllocationRow, { port_id }),
      routerPort: tx.findOne(RouterPortRow, { port_id }),
      floatingIp:
        port.device_owner === DeviceOwner.floatingIp
          ? tx.findOne(FloatingIpRow, { floating_port_id: port_id })
          : undefined,
    });
    const device = routerPort ? `router ${routerPort.router_id}` : floatingIp && `floating IP ${floatingIp.id}`;
    if (device !== undefined) {
      if (detached) throw new PortInUse(port_id, `its device_id and device_owner tie it to ${device}`);
      if (!addresses.some(({ ip_address }) => !floatingIp || ip_address === floatingIp.floating_ip_address))
        throw new AddressNeeded(port_id, device);
    }
    await this.internalPorts.followAddresses(tx, port_id, addresses);
    return routerPort && this.#checkReaddressed(tx, actor, routerPort.router_id, port);
  }

  async #checkReaddressed(
    tx: Transaction,
    actor: Actor,
    routerId: string,
    port: Port,
  ): Promise<RouterPortsChange | undefined> {
    const after = await lockRouterPorts(tx, routerId);
    const routerPort = after.find(({ id }) => id === port.id);
    if (!routerPort) return undefined;
    const others = after.filter((other) => other !== routerPort);
    const change = { routerId, before: [...others, await this.#formerly(tx, routerPort, port)], after };
    if (routerPort.isGateway) {
      await checkGatewaysCanChange(tx, actor, change);
      return change;
    }
    const isNew = ({ subnet_id }: { subnet_id: string }): boolean =>
      !port.fixed_ips.some((ip) => ip.subnet_id === subnet_id);
    const joined = routerPort.addresses.filter(isNew).map(({ subnet_id, cidr }) => ({ id: subnet_id, cidr }));
    checkInterfaceAddresses(routerPort.id, routerPort.addresses);
    await Promise.all([checkNoOverlap(tx, others, joined), checkInterfacesCanChange(tx, actor, change)]);
    return change;
  }

  async #formerly(tx: Transaction, routerPort: RouterPort, { fixed_ips }: Port): Promise<RouterPort> {
    const subnets = await tx.find(SubnetRow, { id: fixed_ips.map(({ subnet_id }) => subnet_id) });
    const addresses = subnets.flatMap(({ id, cidr }) =>
      fixed_ips.filter(({ subnet_id }) => subnet_id === id).map((ip) => ({ ...ip, cidr })),
    );
    return { ...routerPort, addresses };
  }
}
