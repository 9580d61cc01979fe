import { Cidr, versionOf } from '@deuteron/ip';
import { DeviceOwner, type AddressPairRow } from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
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

const VRRP_MAC_PREFIX = { 4: '00:00:5e:00:01:', 6: '00:00:5e:00:02:' };

@Injectable()
export class AddressPairs {
  constructor(private readonly config: Config) {}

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
    const twice = rows.find((row, index) =>
      rows
        .slice(0, index)
        .some(({ mac_address, ip_address }) => mac_address === row.mac_address && ip_address === row.ip_address),
    );
    if (twice) throw new DuplicateAddressPairInRequest(twice.mac_address, twice.ip_address);

    const single = rows
      .filter(({ ip_address }) => Cidr.parse(ip_address).size === 1n)
      .map(({ ip_address }) => ip_address.replace(/\/.*/, ''));
    const metadata = await session.row<{ ip_address: string }>(sql`
      SELECT ip_address FROM ipallocations a JOIN ports p ON p.id = a.port_id
      WHERE a.ip_address IN (${single}) AND a.network_id = ${port.network_id} AND p.device_owner = ${DeviceOwner.metadata}`);
    if (metadata)
      throw new InvalidInput(
        `allowed_address_pairs holds ${metadata.ip_address}, which is already used by the network's ${DeviceOwner.metadata} port.`,
      );
    return rows;
  }

  /** Of other MAC addresses, OVN lets a plugged port answer only with those of VRRP. */
  checkPluggable(portMac: string, pairs: Port['allowed_address_pairs']): void {
    const foreign = pairs.find(
      ({ mac_address, ip_address }) =>
        mac_address !== portMac && !mac_address.startsWith(VRRP_MAC_PREFIX[versionOf(ip_address)]),
    );
    if (foreign) throw new InvalidVirtualMACAddress(foreign.mac_address);
  }

  /** A port whose address is in the pairs of others is virtual: it floats between them, and has no host of its own. */
  async checkNotVirtual(session: Session, { id, network_id, fixed_ips }: Port): Promise<void> {
    const spellings = fixed_ips.flatMap(({ ip_address }) => [ip_address, Cidr.parse(ip_address).toString()]);
    const parent = await session.row<{ id: string }>(sql`
      SELECT p.id FROM allowedaddresspairs pair JOIN ports p ON p.id = pair.port_id
      WHERE pair.ip_address IN (${spellings}) AND p.network_id = ${network_id} AND p.id <> ${id} LIMIT 1`);
    if (parent)
      throw new BadRequest(
        `Port ${id} is virtual, since port ${parent.id} has its address as an allowed pair, so it cannot be bound to a host.`,
      );
  }
}
