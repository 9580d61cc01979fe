import {
  ActiveNetworksRequest,
  CreatePortRequest,
  DHCP_PLUGIN,
  DhcpNetworks,
  DhcpPorts,
  DhcpScheduler,
  FilterRequest,
  NetworkRequest,
  PortRequest,
  Provisioning,
  ReadyRequest,
  ReleaseRequest,
  UpdatePortRequest,
  type NetworkInfo,
} from '@deuteron/backends/agents/ml2';
import { Networks, type Network } from '@deuteron/core/networks';
import { Ports, type Port } from '@deuteron/core/ports';
import { PortBlock, selectFrom } from '@deuteron/model';
import { Database } from '@deuteron/platform/database';
import { RemoteFailure, RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { byIds, EVERYTHING } from '@deuteron/platform/rest';
import { Payload } from '@nestjs/microservices';
import { isNotEmptyObject, isString } from 'class-validator';

const PORT_FILTERS = ['id', 'network_id', 'device_id', 'device_owner', 'mac_address', 'fixed_ips'];
const ADDRESS_FILTERS = ['ip_address', 'subnet_id'];

/** `fixed_ips` holds filters of its own, which become the API's `fixed_ips=ip_address=...`. */
function filtersOf(given: unknown, known: readonly string[]): Record<string, string[]> {
  const refusal = (name: string) =>
    new RemoteFailure('InvalidInput', `The filters are lists of text in ${known.join(', ')}; ${name} is not one.`);
  if (!isNotEmptyObject(given)) throw refusal(JSON.stringify(given));
  const entries = Object.entries(given as Record<string, unknown>).map(([name, values]): [string, string[]] => {
    if (!known.includes(name)) throw refusal(name);
    if (name === 'fixed_ips') {
      const inner = Object.entries(filtersOf(values, ADDRESS_FILTERS));
      return [name, inner.flatMap(([kind, wanted]) => wanted.map((value) => `${kind}=${value}`))];
    }
    if (Array.isArray(values) && values.length > 0 && values.every(isString)) return [name, values];
    throw refusal(name);
  });
  return Object.fromEntries(entries);
}

@RpcController({ ...DHCP_PLUGIN, addressable: true })
export class DhcpController {
  constructor(
    private readonly db: Database,
    private readonly ports: Ports,
    private readonly allNetworks: Networks,
    private readonly networks: DhcpNetworks,
    private readonly dhcpPorts: DhcpPorts,
    private readonly scheduler: DhcpScheduler,
    private readonly provisioning: Provisioning,
  ) {}

  @RpcMethod(DHCP_PLUGIN, 'get_active_networks_info')
  async activeNetworks(@Payload() { host, enable_dhcp_filter }: ActiveNetworksRequest): Promise<NetworkInfo[]> {
    await this.scheduler.offerTo(host);
    return this.db.snapshot((session) => this.networks.activeOn(session, host, enable_dhcp_filter ?? true));
  }

  @RpcMethod(DHCP_PLUGIN, 'get_network_info')
  async network(@Payload() { host, network_id }: NetworkRequest): Promise<NetworkInfo | null> {
    const [network] = await this.db.snapshot((session) => this.networks.read(session, host, [network_id], true));
    return network ?? null;
  }

  @RpcMethod(DHCP_PLUGIN, 'create_dhcp_port')
  createPort(@Payload() { host, port }: CreatePortRequest): Promise<Port | null> {
    return this.dhcpPorts.create(host, port.port);
  }

  @RpcMethod(DHCP_PLUGIN, 'update_dhcp_port')
  updatePort(@Payload() { host, port_id, port }: UpdatePortRequest): Promise<Port | null> {
    return this.dhcpPorts.update(host, port_id, port.port);
  }

  @RpcMethod(DHCP_PLUGIN, 'release_dhcp_port')
  releasePort(@Payload() { network_id, device_id }: ReleaseRequest): Promise<void> {
    return this.dhcpPorts.release(network_id, device_id);
  }

  @RpcMethod(DHCP_PLUGIN, 'get_dhcp_port')
  async port(@Payload() { port_id }: PortRequest): Promise<Port> {
    const [port] = await this.db.snapshot((session) => this.ports.read(session, byIds(EVERYTHING, [port_id])));
    if (port) return port;
    const details = { module: 'neutron_lib.exceptions', kwargs: { port_id } };
    throw new RemoteFailure('PortNotFound', `There is no port ${port_id}.`, details);
  }

  @RpcMethod(DHCP_PLUGIN, 'get_ports')
  findPorts(@Payload() request: FilterRequest): Promise<Port[]> {
    const filters = filtersOf(request.filters, PORT_FILTERS);
    return this.db.snapshot((session) => this.ports.read(session, { viewer: EVERYTHING, filters }));
  }

  /** Some interface drivers ask for a network's segment with this. */
  @RpcMethod(DHCP_PLUGIN, 'get_networks')
  findNetworks(@Payload() request: FilterRequest): Promise<Network[]> {
    const filters = filtersOf(request.filters, ['id']);
    return this.db.snapshot((session) => this.allNetworks.read(session, { viewer: EVERYTHING, filters }));
  }

  @RpcMethod(DHCP_PLUGIN, 'dhcp_ready_on_ports')
  async ready(@Payload() { port_ids }: ReadyRequest): Promise<void> {
    if (port_ids.length === 0) return;
    const blocked = await this.db.autocommit((session) =>
      session.rows(
        selectFrom('ports')
          .innerJoin('provisioningblocks as block', 'block.standard_attr_id', 'ports.standard_attr_id')
          .select('id')
          .where('id', 'in', port_ids)
          .where('entity', '=', PortBlock.dhcp),
      ),
    );
    for (const { id } of blocked) await this.provisioning.leaseReady(id);
  }
}
