import { Hooks } from '@deuteron/core/extensions';
import { PortHooks, PortInUse, type Port, type PortDevice, type PortPatch } from '@deuteron/core/ports';
import { noteDeleteOfPortInUse } from '@deuteron/core/resources';
import {
  DeviceOwner,
  FloatingIpRow,
  IpAllocationRow,
  isNetworkDevice,
  RouterPortRow,
  SubnetRow,
} from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import { apiError, type Caller } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import type { Actor } from '../actor.js';
import { InternalPorts } from '../floating-ips/internal-ports.js';
import { RouterHooks } from '../router-hooks.js';
import { checkGatewaysCanChange, checkInterfacesCanChange } from '../routers/dependents.js';
import { checkInterfaceAddresses } from '../routers/interfaces.js';
import { checkNoOverlap, lockRouterPorts, type RouterPort } from '../routers/router-ports.js';
import { checkNotRoutersPort, checkOwnRouter } from './device-checks.js';

const AddressNeeded = apiError(
  409,
  'ServicePortInUse',
  (port: string, device: string) => `Port ${port} must keep an address for ${device}.`,
);

/** What routing asks of a port that is changed or deleted through the port API. */
@Injectable()
export class RouterPortHooks extends PortHooks {
  constructor(
    private readonly internalPorts: InternalPorts,
    private readonly hooks: Hooks,
  ) {
    super();
  }

  override checkDevice(session: Session, caller: Caller, port: PortDevice): Promise<void> {
    return checkOwnRouter(session, caller, port);
  }

  override async beforeDelete(tx: Transaction, caller: Caller, ports: readonly Port[]): Promise<void> {
    const { hadFloatingIp } = await allNamed({
      vetoes: Promise.all(ports.map((port) => checkNotRoutersPort(tx, port))),
      hadFloatingIp: this.internalPorts.release(
        tx,
        caller,
        ports.map(({ id }) => id),
      ),
    });
    if (hadFloatingIp) noteDeleteOfPortInUse(tx, caller);
  }

  override async afterUpdate(tx: Transaction, caller: Caller, port: Port, patch: PortPatch): Promise<void> {
    const { device_id = port.device_id, device_owner = port.device_owner } = patch;
    const detached = device_id !== port.device_id || device_owner !== port.device_owner;
    if (patch.fixed_ips === undefined && !(detached && isNetworkDevice(port.device_owner))) return;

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
    if (!routerPort) return;
    const { router_id } = routerPort;
    await this.#checkReaddressed(tx, caller, router_id, port);
    const formerSubnets = port.fixed_ips.map(({ subnet_id }) => subnet_id);
    await this.hooks.together(RouterHooks, (hooks) => hooks.afterPortChanged?.(tx, caller, router_id, formerSubnets));
  }

  async #checkReaddressed(tx: Transaction, actor: Actor, routerId: string, port: Port): Promise<void> {
    const after = await lockRouterPorts(tx, routerId);
    const routerPort = after.find(({ id }) => id === port.id);
    if (!routerPort) return;
    const others = after.filter((other) => other !== routerPort);
    const change = { routerId, before: [...others, await this.#formerly(tx, routerPort, port)], after };
    if (routerPort.isGateway) {
      await checkGatewaysCanChange(tx, actor, change);
      return;
    }
    const isNew = ({ subnet_id }: { subnet_id: string }): boolean =>
      !port.fixed_ips.some((ip) => ip.subnet_id === subnet_id);
    const joined = routerPort.addresses.filter(isNew).map(({ subnet_id, cidr }) => ({ id: subnet_id, cidr }));
    checkInterfaceAddresses(routerPort.id, routerPort.addresses);
    await Promise.all([checkNoOverlap(tx, others, joined), checkInterfacesCanChange(tx, actor, change)]);
  }

  async #formerly(tx: Transaction, routerPort: RouterPort, { fixed_ips }: Port): Promise<RouterPort> {
    const subnets = await tx.find(SubnetRow, { id: fixed_ips.map(({ subnet_id }) => subnet_id) });
    const addresses = subnets.flatMap(({ id, cidr }) =>
      fixed_ips.filter(({ subnet_id }) => subnet_id === id).map((ip) => ({ ...ip, cidr })),
    );
    return { ...routerPort, addresses };
  }
}
