import { randomUUID } from 'node:crypto';
import { Ports } from '@deuteron/core/ports';
import { DeviceOwner, RouterPortRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { EVERYTHING } from '@deuteron/platform/rest';
import { allPortsOf, fixedIpsOf, isInterface, type RouterPort } from '@deuteron/plugins/router';
import { Injectable } from '@nestjs/common';
import type { HostedRouter } from './modes.js';

const subnetsOf = ({ addresses }: RouterPort): string[] => [...new Set(addresses.map(({ subnet_id }) => subnet_id))];

/** A distributed router with a gateway has an address on each of its subnets, where its hosts send outgoing traffic. */
@Injectable()
export class SnatPorts {
  constructor(private readonly ports: Ports) {}

  /** Makes a locked router's SNAT ports match its interfaces. An address that is still needed stays as it is. */
  async align(tx: Transaction, router: HostedRouter): Promise<void> {
    const all = await allPortsOf(tx, router.id);
    const snatPorts = all.filter(({ type }) => type === DeviceOwner.snat);
    const interfaces = router.distributed && router.hasGateway ? all.filter(isInterface) : [];
    const needed = new Set(interfaces.flatMap(subnetsOf));
    const covered = new Set(snatPorts.flatMap(subnetsOf));

    const gained = new Map<RouterPort, string[]>();
    for (const routerPort of interfaces) {
      const own = subnetsOf(routerPort);
      const missing = own.filter((id) => !covered.has(id));
      if (missing.length === 0) continue;
      // The agent looks for one SNAT port for each interface.
      const partner = snatPorts.find((each) => subnetsOf(each).some((id) => own.includes(id)));
      if (partner) gained.set(partner, [...(gained.get(partner) ?? []), ...missing]);
      else await this.#create(tx, router.id, routerPort.network_id, missing);
    }
    for (const snatPort of snatPorts) {
      const kept = fixedIpsOf(snatPort).filter(({ subnet_id }) => needed.has(subnet_id));
      const added = (gained.get(snatPort) ?? []).map((subnet_id) => ({ subnet_id }));
      if (kept.length === 0) await this.ports.remove(tx, [snatPort]);
      else if (added.length > 0 || kept.length < snatPort.addresses.length) {
        const port = await this.ports.lockAndGet(tx, EVERYTHING, snatPort.id);
        await this.ports.update(tx, EVERYTHING, port, { fixed_ips: [...kept, ...added] });
      }
    }
  }

  async #create(tx: Transaction, router_id: string, network_id: string, subnetIds: readonly string[]): Promise<void> {
    const [id, device_owner] = [randomUUID(), DeviceOwner.snat];
    const fixed_ips = subnetIds.map((subnet_id) => ({ subnet_id }));
    await this.ports.create(tx, EVERYTHING, [
      { id, network_id, project_id: '', device_id: router_id, device_owner, fixed_ips },
    ]);
    await tx.insert(RouterPortRow, [{ router_id, port_id: id, port_type: device_owner }]);
  }
}
