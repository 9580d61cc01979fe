import {
  Ipam,
  isAutomatic,
  SubnetHooks,
  SubnetInUse,
  Subnets,
  type NewSubnet,
  type Subnet,
  type SubnetPatch,
} from '@deuteron/core/addressing';
import { Hooks } from '@deuteron/core/extensions';
import { PublishedPorts } from '@deuteron/core/ports';
import { culprits } from '@deuteron/core/resources';
import {
  AUTO_DELETED_OWNERS,
  IpAllocationRow,
  Locks,
  NetworkRow,
  PortRow,
  ROUTER_INTERFACE_OWNERS,
  selectFrom,
  storedBinding,
  type SubnetRow,
} from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import type { SqlBool } from 'kysely';

interface Holder extends Pick<PortRow, 'id' | 'project_id' | 'device_owner'> {
  has_other_address: SqlBool;
}

/** An address that a host gave itself goes with its subnet, unless it is all that ties the port to its segment. */
function blocksDelete(subnet: Subnet, { device_owner, has_other_address }: Holder): boolean {
  if (AUTO_DELETED_OWNERS.includes(device_owner)) return false;
  if (!isAutomatic(subnet) || ROUTER_INTERFACE_OWNERS.includes(device_owner)) return true;
  return subnet.segment_id !== null && !has_other_address;
}

/** A subnet together with what it means for the ports of its network. */
@Injectable()
export class SubnetLifecycle {
  constructor(
    private readonly subnets: Subnets,
    private readonly ipam: Ipam,
    private readonly published: PublishedPorts,
    private readonly hooks: Hooks,
  ) {}

  async create(tx: Transaction, viewer: Viewer, requests: readonly NewSubnet[]): Promise<string[]> {
    const subnets = await this.subnets.create(tx, viewer, requests);
    // Before the hooks, since a port that one of them updates would get these addresses out of turn.
    for (const subnet of subnets.filter(isAutomatic)) await this.#autoconfigurePorts(tx, subnet);
    await this.hooks.inTurn(SubnetHooks, (hooks) => hooks.afterCreate?.(tx, subnets));

    return subnets.map(({ id }) => id);
  }

  async update(tx: Transaction, viewer: Viewer, subnet: Subnet, patch: SubnetPatch): Promise<void> {
    await this.hooks.together(SubnetHooks, (hooks) => hooks.beforeUpdate?.(tx, viewer, subnet, patch));
    await this.subnets.update(tx, subnet, patch);
    await this.hooks.inTurn(SubnetHooks, (hooks) => hooks.afterUpdate?.(tx, subnet, patch));
  }

  async delete(tx: Transaction, viewer: Viewer, subnet: Subnet): Promise<void> {
    await Promise.all([
      this.subnets.close(tx, subnet.id),
      this.hooks.together(SubnetHooks, (hooks) => hooks.beforeDelete?.(tx, viewer, subnet)),
    ]);
    const holders = await tx.rows(
      selectFrom('ipallocations as held')
        .innerJoin('ports', 'ports.id', 'held.port_id')
        .select((eb) => [
          'ports.id',
          'ports.project_id',
          'ports.device_owner',
          eb
            .exists(
              eb
                .selectFrom('ipallocations as other')
                .select('other.port_id')
                .whereRef('other.port_id', '=', 'ports.id')
                .where('other.subnet_id', '<>', subnet.id),
            )
            .as('has_other_address'),
        ])
        .distinct()
        .where('held.subnet_id', '=', subnet.id),
    );
    const inTheWay = holders.filter((holder) => blocksDelete(subnet, holder));
    if (inTheWay.length > 0) throw new SubnetInUse(subnet.id, culprits(viewer, 'port', inTheWay));
    const portIds = holders.map(({ id }) => id);
    await tx.lock(Locks.revise(PortRow, portIds));
    await this.published.following(tx, portIds, () => this.subnets.remove(tx, subnet));
  }

  async #autoconfigurePorts(tx: Transaction, subnet: SubnetRow): Promise<void> {
    const { network_id } = subnet;
    // Ports that are being created finish first, and later ones see the subnet.
    const { ports, held } = await tx.lock(Locks.noNewReferences(NetworkRow, network_id), () => ({
      ports: tx.rows(
        selectFrom('ports')
          .leftJoin('ml2_port_bindings as binding', (join) =>
            join.onRef('binding.port_id', '=', 'ports.id').on('binding.status', '=', 'ACTIVE'),
          )
          .selectAll('ports')
          .select(storedBinding('binding', 'host').as('host'))
          .where('network_id', '=', network_id),
      ),
      held: tx.find(IpAllocationRow, { network_id }),
    }));
    const heldBy = Map.groupBy(held, ({ port_id }) => port_id);
    const addressed = ports.map((port) => ({ ...port, fixed_ips: heldBy.get(port.id) ?? [] }));
    const ids = ports.map(({ id }) => id);
    const changed = await this.published.following(tx, ids, () => this.ipam.autoconfigure(tx, subnet, addressed));
    await tx.lock(Locks.revise(PortRow, changed));
  }
}
