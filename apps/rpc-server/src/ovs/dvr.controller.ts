import { DvrMacs } from '@deuteron/backends/agents/ml2';
import { RouterHosts } from '@deuteron/backends/agents/routers';
import { Subnets, type Subnet } from '@deuteron/core/addressing';
import { selectFrom, type DvrHostMacRow, type PortRow } from '@deuteron/model';
import { Database } from '@deuteron/platform/database';
import { defineTopic, RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { byIds, EVERYTHING } from '@deuteron/platform/rest';
import { Optional } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { Type } from 'class-transformer';
import { IsArray, IsIP, IsOptional, IsUUID, ValidateNested } from 'class-validator';
import { HostRequest } from './requests.js';

class FixedIp {
  @IsUUID('loose') subnet_id!: string;
  @IsIP() ip_address!: string;
}

class SubnetRequest {
  @IsUUID('loose') subnet!: string;
  @IsOptional() @IsArray() @ValidateNested({ each: true }) @Type(() => FixedIp) fixed_ips?: FixedIp[] | null;
}

class LocalPortsRequest extends HostRequest {
  @IsUUID('loose') subnet!: string;
}

/** It is empty if the subnet or its gateway's port is gone. */
type RoutedSubnet = Partial<Subnet & { gateway_mac: string }>;

const DVR = defineTopic<{
  get_dvr_mac_address_by_host(args: HostRequest): DvrHostMacRow;
  get_dvr_mac_address_list(): DvrHostMacRow[];
  get_subnet_for_dvr(args: SubnetRequest): RoutedSubnet;
  get_ports_on_host_by_subnet(args: LocalPortsRequest): PortRow[];
}>({ topic: 'q-plugin', version: '1.1' });

/** What an Open vSwitch agent needs for the flows of distributed routers. */
@RpcController(DVR)
export class DvrController {
  constructor(
    private readonly db: Database,
    private readonly macs: DvrMacs,
    private readonly subnets: Subnets,
    @Optional() private readonly routers?: RouterHosts,
  ) {}

  @RpcMethod(DVR, 'get_dvr_mac_address_by_host')
  macOfHost(@Payload() { host }: HostRequest): Promise<DvrHostMacRow> {
    return this.macs.of(host);
  }

  @RpcMethod(DVR, 'get_dvr_mac_address_list')
  allMacs(): Promise<DvrHostMacRow[]> {
    return this.macs.all();
  }

  /** A router need not have the subnet's gateway address, so the agent may name the address that it has. */
  @RpcMethod(DVR, 'get_subnet_for_dvr')
  subnet(@Payload() { subnet: id, fixed_ips }: SubnetRequest): Promise<RoutedSubnet> {
    return this.db.snapshot(async (session) => {
      const [subnet] = await this.subnets.read(session, byIds(EVERYTHING, [id]));
      const address = fixed_ips?.find(({ subnet_id }) => subnet_id === id)?.ip_address ?? subnet?.gateway_ip;
      if (!subnet || !address) return {};
      const gateway = await session.row(
        selectFrom('ipallocations')
          .innerJoin('ports', 'ports.id', 'port_id')
          .select('mac_address as gateway_mac')
          .where('subnet_id', '=', id)
          .where('ip_address', '=', address),
      );
      return gateway ? { ...subnet, ...gateway } : {};
    });
  }

  @RpcMethod(DVR, 'get_ports_on_host_by_subnet')
  async localPorts(@Payload() { host, subnet }: LocalPortsRequest): Promise<PortRow[]> {
    const ports = await this.db.autocommit((session) =>
      session.rows(
        selectFrom('ipallocations as address')
          .innerJoin('ports', 'ports.id', 'address.port_id')
          .innerJoin('ml2_port_bindings as binding', 'binding.port_id', 'ports.id')
          .selectAll('ports')
          .distinct()
          .where('address.subnet_id', '=', subnet)
          .where('binding.host', '=', host),
      ),
    );
    return ports.filter(
      ({ device_owner }) => device_owner.startsWith('compute:') || this.routers?.servicedOwners.includes(device_owner),
    );
  }
}
