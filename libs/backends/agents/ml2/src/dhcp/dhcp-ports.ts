import { Dispatcher } from '@deuteron/bus';
import { dhcpDeviceId, type DhcpHosting } from '@deuteron/core/agents';
import { fixedIps, Ports, type Port } from '@deuteron/core/ports';
import { AgentRow, DeviceOwner, DhcpAgentBindingRow, NetworkRow, PortRow, RpcAgentType } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import { RemoteFailure } from '@deuteron/platform/messaging';
import { ApiError, EVERYTHING, parseInput } from '@deuteron/platform/rest';
import { createLogger } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import type { WantedPort } from './requests.js';

const log = createLogger('dhcp');

const RESERVED = 'reserved_dhcp_port';
/** What an agent runs into when a user has just deleted or changed what it saw. It then synchronises again. */
const OVERTAKEN = ['NetworkNotFound', 'SubnetNotFound', 'PortNotFound', 'InvalidInput'];

function neutronFailure(type: string, message: string, net_id: string): RemoteFailure {
  return new RemoteFailure(type, message, { module: 'neutron_lib.exceptions', kwargs: { net_id } });
}

function addressesOf({ fixed_ips }: WantedPort) {
  return fixed_ips && { fixed_ips: parseInput('fixed_ips', fixedIps, fixed_ips) };
}

async function hostingOf(session: Session, host: string, network_id: string): Promise<DhcpHosting | undefined> {
  const agent = await session.findOne(AgentRow, { agent_type: RpcAgentType.dhcp, host });
  const binding = agent && (await session.findOne(DhcpAgentBindingRow, { network_id, dhcp_agent_id: agent.id }));
  return binding && { agent, network_id };
}

/** The ports on which the agents' dnsmasq listens. They count against no quota check. */
@Injectable()
export class DhcpPorts {
  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly ports: Ports,
  ) {}

  create(host: string, wanted: WantedPort): Promise<Port | null> {
    const { network_id, device_id = '' } = wanted;
    return this.#write('create_dhcp_port', network_id, async (tx) => {
      const network = await tx.findOne(NetworkRow, { id: network_id });
      if (!network) return undefined;
      const port = { network_id, device_id, device_owner: DeviceOwner.dhcp, 'binding:host_id': host };
      const [id] = await this.ports.create(tx, EVERYTHING, [
        { ...port, ...addressesOf(wanted), project_id: network.project_id ?? '' },
      ]);
      return id;
    });
  }

  /** An agent may change its own port, or take a reserved one. Of two that try, the second gets null. */
  update(host: string, id: string, wanted: WantedPort): Promise<Port | null> {
    return this.#write('update_dhcp_port', wanted.network_id, async (tx) => {
      const port = await this.ports.lockAndGet(tx, EVERYTHING, id);
      const { network_id } = port;
      const hosting = await hostingOf(tx, host, network_id);
      if (!hosting)
        throw neutronFailure(
          'NetworkNotFound',
          `The agent on ${host} does not host network ${network_id}.`,
          network_id,
        );
      if (port.device_owner !== DeviceOwner.dhcp) return undefined;
      if (port.device_id !== RESERVED && port.device_id !== dhcpDeviceId(hosting)) return undefined;
      const device_id = wanted.device_id ?? port.device_id;
      await this.ports.update(tx, EVERYTHING, port, { device_id, 'binding:host_id': host, ...addressesOf(wanted) });
      return id;
    });
  }

  release(network_id: string, device_id: string): Promise<void> {
    return this.dispatcher.transaction('release_dhcp_port', async (tx) =>
      this.ports.remove(tx, await tx.find(PortRow, { network_id, device_id, device_owner: DeviceOwner.dhcp })),
    );
  }

  /** The next agent takes over such a port, so guests keep the address of their DHCP and name server. */
  async reserve(tx: Transaction, hosting: DhcpHosting): Promise<void> {
    for (const { id } of await tx.find(PortRow, { network_id: hosting.network_id, device_id: dhcpDeviceId(hosting) }))
      await this.ports.update(tx, EVERYTHING, await this.ports.lockAndGet(tx, EVERYTHING, id), { device_id: RESERVED });
  }

  async #write(
    name: string,
    networkId: string,
    work: (tx: Transaction) => Promise<string | undefined>,
  ): Promise<Port | null> {
    try {
      return await this.dispatcher.transaction(name, async (tx) => {
        const id = await work(tx);
        return id === undefined ? null : this.ports.get(tx, EVERYTHING, id);
      });
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.type === 'IpAddressGenerationFailure') throw neutronFailure(error.type, error.message, networkId);
      if (!OVERTAKEN.includes(error.type)) throw new RemoteFailure(error.type, error.message);
      log.warn(`${name} did nothing on network ${networkId}. ${error.message}`);
      return null;
    }
  }
}
