import { Ipam } from '@deuteron/core/addressing';
import { Ports } from '@deuteron/core/ports';
import {
  DeviceOwner,
  IpAllocationRow,
  Locks,
  NetworkRow,
  PortRow,
  SubnetRow,
  SubnetServiceTypeRow,
} from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { EVERYTHING } from '@deuteron/platform/rest';
import { allNamed, BoolOption, Config, Section } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';

@Section('ovn')
export class MetadataOptions {
  @BoolOption('Serve instance metadata through a port on each network.')
  ovn_metadata_enabled = false;
}

function identityOn(network_id: string): Pick<PortRow, 'network_id' | 'device_owner' | 'device_id'> {
  return { network_id, device_owner: DeviceOwner.metadata, device_id: `ovnmeta-${network_id}` };
}

/** A subnet that is set aside for other owners has no address for the metadata port. */
async function admitting(tx: Transaction, subnetIds: readonly string[]): Promise<string[]> {
  const types = Map.groupBy(await tx.find(SubnetServiceTypeRow, { subnet_id: subnetIds }), (row) => row.subnet_id);
  return subnetIds.filter((id) => types.get(id)?.some((row) => row.service_type === DeviceOwner.metadata) ?? true);
}

/** Each network's port for instance metadata, which has an address on each IPv4 subnet whose DHCP points to it. */
@Injectable()
export class MetadataPorts {
  readonly #enabled: boolean;

  constructor(
    config: Config,
    private readonly ports: Ports,
    private readonly ipam: Ipam,
  ) {
    this.#enabled = config.get(MetadataOptions).ovn_metadata_enabled;
  }

  async create(
    tx: Transaction,
    networkId: string,
    project_id: string,
    subnetIds: readonly string[] = [],
  ): Promise<void> {
    if (!this.#enabled) return;
    const fixed_ips = subnetIds.map((subnet_id) => ({ subnet_id }));
    await this.ports.create(tx, EVERYTHING, [{ ...identityOn(networkId), project_id, fixed_ips }]);
  }

  /** Gives or takes the port's address on a subnet, as its `enable_dhcp` says. The network must be locked. */
  async follow(
    tx: Transaction,
    subnet: Pick<SubnetRow, 'id' | 'network_id' | 'ip_version' | 'enable_dhcp'>,
  ): Promise<void> {
    if (!this.#enabled || (subnet.ip_version === 6 && subnet.enable_dhcp)) return;
    const {
      found,
      admitted: [admitted],
    } = await allNamed({
      found: tx.findOne(PortRow, identityOn(subnet.network_id)),
      admitted: admitting(tx, subnet.enable_dhcp ? [subnet.id] : []),
    });
    if (!found) return admitted === undefined ? undefined : this.restore(tx, subnet.network_id);

    const has = (await tx.count(IpAllocationRow, { port_id: found.id, subnet_id: subnet.id })) > 0;
    if (has ? subnet.enable_dhcp : admitted === undefined) return;
    const held = await tx.lock(Locks.revise(PortRow, [found.id]), () =>
      tx.find(IpAllocationRow, { port_id: found.id }),
    );
    const others = held.filter(({ subnet_id }) => subnet_id !== subnet.id);
    const port = { ...found, host: '' };
    const fixed_ips = has ? others : [...others, { subnet_id: subnet.id }];
    await this.ipam.reallocate(tx, { ...port, fixed_ips }, { ...port, fixed_ips: held });
  }

  /** For a network that is older than the setting, or whose port was deleted. */
  async restore(tx: Transaction, network_id: string): Promise<void> {
    const { network, subnets } = await allNamed({
      network: tx.findOne(NetworkRow, { id: network_id }),
      subnets: tx.find(SubnetRow, { network_id, ip_version: 4, enable_dhcp: true }),
    });
    const subnetIds = subnets.map(({ id }) => id);
    await this.create(tx, network_id, network?.project_id ?? '', await admitting(tx, subnetIds));
  }
}
