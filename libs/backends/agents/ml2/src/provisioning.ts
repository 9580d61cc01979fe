import { SriovVif } from '@deuteron/backends/agents/drivers';
import { Dispatcher, NOVA } from '@deuteron/bus';
import { followParents, Locks, PortBindingRow, PortBlock, PortRow, ProvisioningBlockRow } from '@deuteron/model';
import { sql, type Transaction } from '@deuteron/platform/database';
import { Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';

export const SRIOV_VIFS: string[] = Object.values(SriovVif);

interface Provisioned {
  readonly port: PortRow;
  readonly blocks: readonly string[];
  /** The host of the port's active binding, if that is an SR-IOV one. */
  readonly host: string | undefined;
}

export function sameHost(one: string | undefined, other: string): boolean {
  return one?.toLowerCase() === other.toLowerCase();
}

/** Locks without revising: a revision is news for the agents, whose answer would revise the port again. */
async function lock(tx: Transaction, id: string): Promise<Provisioned | undefined> {
  const [, port, binding, blocks] = await Promise.all([
    tx.lock(Locks.exclusive(PortRow, [id])),
    tx.findOne(PortRow, { id }),
    tx.findOne(PortBindingRow, { port_id: id, status: 'ACTIVE', vif_type: SRIOV_VIFS }),
    tx.rows<{ entity: string }>(sql`
      SELECT entity FROM ports JOIN provisioningblocks USING (standard_attr_id) WHERE id = ${id}`),
  ]);
  return port && { port, host: binding?.host, blocks: blocks.map(({ entity }) => entity) };
}

function tellNova(tx: Transaction, { id, device_id, device_owner }: PortRow, status: 'ACTIVE' | 'DOWN'): void {
  if (!device_owner.startsWith('compute:') || !isUUID(device_id, 'loose')) return;
  const name = status === 'ACTIVE' ? 'network-vif-plugged' : 'network-vif-unplugged';
  tx.outbox.add(NOVA, { name, server_uuid: device_id, tag: id, status: 'completed' });
}

async function setStatus(tx: Transaction, port: PortRow, status: 'ACTIVE' | 'DOWN'): Promise<void> {
  if (port.status === status) return;
  await Promise.all([
    tx.lock(Locks.revise(PortRow, [port.id])),
    tx.update(PortRow, { id: port.id }, { status }),
    followParents(tx, [port.id], status),
  ]);
  tellNova(tx, port, status);
}

async function lift(tx: Transaction, { port, blocks, host }: Provisioned, entity: string): Promise<void> {
  await tx.delete(ProvisioningBlockRow, { standard_attr_id: port.standard_attr_id, entity });
  if (host !== undefined && port.admin_state_up && blocks.every((block) => block === entity))
    await setStatus(tx, port, 'ACTIVE');
}

/** Takes the agents' word on ports. It sets the status of SR-IOV ports only: that of the others is port-status's. */
@Injectable()
export class Provisioning {
  constructor(private readonly dispatcher: Dispatcher) {}

  plugged(portId: string, host: string): Promise<void> {
    return this.#change('plug_device', portId, async (tx, found) => {
      if (sameHost(found.host, host)) return lift(tx, found, PortBlock.wiring);
      // The destination of a migration, whose binding is not active yet.
      if (await tx.findOne(PortBindingRow, { port_id: portId, host, vif_type: SRIOV_VIFS }))
        tellNova(tx, found.port, 'ACTIVE');
    });
  }

  unplugged(portId: string, host: string): Promise<void> {
    return this.#change('unplug_device', portId, async (tx, found) => {
      if (!sameHost(found.host, host)) return;
      const { standard_attr_id } = found.port;
      await tx.upsert(ProvisioningBlockRow, [{ standard_attr_id, entity: PortBlock.wiring }]);
      await setStatus(tx, found.port, 'DOWN');
    });
  }

  leaseReady(portId: string): Promise<void> {
    return this.#change('lift_dhcp_block', portId, async (tx, found) => {
      if (found.blocks.includes(PortBlock.dhcp)) await lift(tx, found, PortBlock.dhcp);
    });
  }

  #change(name: string, portId: string, work: (tx: Transaction, found: Provisioned) => Promise<void>): Promise<void> {
    return this.dispatcher.transaction(name, async (tx) => {
      const found = await lock(tx, portId);
      if (found) await work(tx, found);
    });
  }
}
