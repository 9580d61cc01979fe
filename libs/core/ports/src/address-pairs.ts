import { Backends, type PortBinding } from '@deuteron/core/backends';
import { firstRepeated } from '@deuteron/core/resources';
import { DeviceOwner, isInUse, readParents, selectFrom, singleAddressOf, type AddressPairRow } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { BadRequest, InvalidInput } from '@deuteron/platform/rest';
import { Config, IntOption, Section } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { Min } from 'class-validator';
import { AllowedAddressPairExhausted, DuplicateAddressPairInRequest, InvalidVirtualMACAddress } from './errors.js';
import type { Port, PortPatch } from './port.resource.js';

@Section('DEFAULT')
export class AddressPairOptions {
  @IntOption('The most allowed address pairs that a port may have.')
  @Min(0)
  max_allowed_address_pair = 10;
}

@Injectable()
export class AddressPairs {
  constructor(
    private readonly config: Config,
    private readonly backends: Backends,
  ) {}

  /** Checks the pairs that a port asks for, and gives those without a MAC address the port's. */
  async rowsFor(
    session: Session,
    port: Pick<Port, 'id' | 'network_id' | 'mac_address'>,
    pairs: PortPatch['allowed_address_pairs'] = [],
  ): Promise<AddressPairRow[]> {
    if (pairs.length === 0) return [];
    const most = this.config.get(AddressPairOptions).max_allowed_address_pair;
    if (pairs.length > most) throw new AllowedAddressPairExhausted(most);
    const rows = pairs.map(({ ip_address, mac_address = port.mac_address }) => ({
      port_id: port.id,
      mac_address,
      ip_address,
    }));
    const twice = firstRepeated(rows, ({ mac_address, ip_address }) => `${mac_address} ${ip_address}`);
    if (twice) throw new DuplicateAddressPairInRequest(twice.mac_address, twice.ip_address);

    const single = rows.flatMap(({ ip_address }) => singleAddressOf(ip_address) ?? []);
    const metadata = await session.row(
      selectFrom('ipallocations as held')
        .innerJoin('ports', 'ports.id', 'held.port_id')
        .select('held.ip_address')
        .where('held.ip_address', 'in', single)
        .where('held.network_id', '=', port.network_id)
        .where('ports.device_owner', '=', DeviceOwner.metadata),
    );
    if (metadata)
      throw new InvalidInput(
        `allowed_address_pairs holds ${metadata.ip_address}, which is already used by the network's ${DeviceOwner.metadata} port.`,
      );
    return rows;
  }

  /** Checked whenever the binding, the pairs or the port's own MAC address changes. */
  checkPluggable(
    binding: Pick<PortBinding, 'vif_type' | 'driver'> | undefined,
    portMac: string,
    pairs: Port['allowed_address_pairs'],
  ): void {
    const driver = binding && this.backends.boundDriverOf(binding);
    const foreign = pairs.find(
      ({ mac_address, ip_address }) =>
        mac_address.toLowerCase() !== portMac.toLowerCase() &&
        driver?.allowsOtherMac?.(mac_address, ip_address) === false,
    );
    if (foreign) throw new InvalidVirtualMACAddress(foreign.mac_address);
  }

  /** One of the ports that a virtual port's address floats between. Nothing for any other port. */
  async parentOf(session: Session, port: Port): Promise<string | undefined> {
    if (isInUse({ ...port, vif_type: port['binding:vif_type'] })) return undefined;
    return (await readParents(session, [port]))[0]?.parent_id;
  }

  async checkNotVirtual(session: Session, port: Port): Promise<void> {
    const parent = await this.parentOf(session, port);
    if (parent !== undefined)
      throw new BadRequest(
        `Port ${port.id} is virtual, since port ${parent} has its address as an allowed pair, so it cannot be bound to a host.`,
      );
  }
}
