import { randomUUID } from 'node:crypto';
import { Quotas } from '@deuteron/core/quotas';
import { Cidr } from '@deuteron/ip';
import {
  deleteObjects,
  insertObjects,
  IpamSubnetRow,
  Locks,
  NetworkRow,
  recordChangeWithDependents,
  SubnetRow,
  updateObject,
} from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import { byIds, EVERYTHING, Features, type Query, type Viewer } from '@deuteron/platform/rest';
import { allNamed, Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { AddressSpaces, isAutomatic } from '../ipam/address-spaces.js';
import { SubnetNotFound } from '../ipam/errors.js';
import { AddressingLimits } from '../limits.js';
import { Blocks } from './blocks.js';
import { checkAddresses, checkBlock, checkFitForDhcp, checkModes } from './checks.js';
import { storeDetails } from './details.js';
import { checkGateway, checkGatewayOutside, checkPools, defaultGateway, defaultPools } from './layout.js';
import { readSubnets } from './listing.js';
import {
  checkAffinity,
  checkAllOrNoneOnSegments,
  checkMoveToSegment,
  checkFitsNetwork,
  checkSegment,
  lockNetwork,
  ROUTED_SERVICE,
} from './network-rules.js';
import { SubnetOptions } from './options.js';
import { withoutPeerRoutes, withPeerRoutes } from './peer-routes.js';
import type { HostRoute, NewSubnet, Subnet, SubnetPatch } from './subnet.resource.js';

const DEFAULTS = { name: '', enable_dhcp: true, segment_id: null };

/** An empty list of pools stands for the default ones, as in Neutron. */
function layOut(block: Cidr, subnet: NewSubnet, cidrGiven: boolean): Pick<Subnet, 'gateway_ip' | 'allocation_pools'> {
  const { gateway_ip = defaultGateway(block, cidrGiven), allocation_pools = [] } = subnet;
  if (gateway_ip !== null) checkGateway(block, gateway_ip);
  if (allocation_pools.length === 0) return { gateway_ip, allocation_pools: defaultPools(block, gateway_ip) };
  checkPools(block, allocation_pools);
  checkGatewayOutside(allocation_pools, gateway_ip);
  return { gateway_ip, allocation_pools };
}

function checkChange(subnet: Subnet, patch: SubnetPatch): void {
  const block = Cidr.parse(subnet.cidr);
  const { gateway_ip, allocation_pools, enable_dhcp } = { ...subnet, ...patch };
  if (patch.enable_dhcp === false) checkModes({ ...subnet, enable_dhcp });
  if (enable_dhcp && !subnet.enable_dhcp) checkFitForDhcp(block);
  if (patch.gateway_ip) checkGateway(block, patch.gateway_ip);
  if (patch.allocation_pools) checkPools(block, allocation_pools);
  if (patch.allocation_pools ?? gateway_ip !== subnet.gateway_ip) checkGatewayOutside(allocation_pools, gateway_ip);
}

/**
 * Subnets and their rows. It leaves ports alone, so a subnet with DHCP or SLAAC is written through
 * `SubnetLifecycle`, which gives the network's ports their addresses.
 */
@Injectable()
export class Subnets {
  readonly #options: SubnetOptions;
  readonly #limits: AddressingLimits;
  readonly #alwaysShowsPublication: boolean;

  constructor(
    config: Config,
    features: Features,
    private readonly spaces: AddressSpaces,
    private readonly blocks: Blocks,
    private readonly quotas: Quotas,
  ) {
    this.#options = config.get(SubnetOptions);
    this.#limits = config.get(AddressingLimits);
    this.#alwaysShowsPublication = features.has('driver:subnet_dns_publish_fixed_ip');
  }

  async read(session: Session, query: Query): Promise<Subnet[]> {
    const subnets = await readSubnets(session, query);
    if (!this.#alwaysShowsPublication) return subnets;
    return subnets.map((subnet) => ({ ...subnet, dns_publish_fixed_ip: subnet.dns_publish_fixed_ip ?? false }));
  }

  async get(session: Session, viewer: Viewer, id: string): Promise<Subnet> {
    const [subnet] = await this.read(session, byIds(viewer, [id]));
    if (!subnet) throw new SubnetNotFound(id);
    return subnet;
  }

  /** `viewer` decides which pools may be used. Whether the caller may add to the network is not checked here. */
  async create(tx: Transaction, viewer: Viewer, subnets: readonly NewSubnet[]): Promise<SubnetRow[]> {
    await this.quotas.admit(
      tx,
      'subnet',
      subnets.map(({ project_id }) => project_id),
    );
    const ids: string[] = [];
    for (const subnet of subnets) ids.push(await this.#create(tx, viewer, subnet));
    return (await tx.find(SubnetRow, { id: ids })).sort((a, b) => a.standard_attr_id - b.standard_attr_id);
  }

  async update(tx: Transaction, subnet: Subnet, patch: SubnetPatch): Promise<void> {
    checkAddresses(subnet.ip_version, patch, this.#options);
    this.#checkSizes(patch, subnet);
    checkChange(subnet, patch);
    const after = { ...subnet, ...patch };
    const { locked, ipam_subnet_id } = await allNamed({
      locked: lockNetwork(tx, subnet.network_id),
      ipam_subnet_id: this.spaces.ipamId(tx, subnet.id),
    });
    if (after.segment_id !== subnet.segment_id) await checkMoveToSegment(tx, locked, subnet, after.segment_id);
    if (subnet.service_types.includes(ROUTED_SERVICE) && !after.service_types.includes(ROUTED_SERVICE))
      checkAllOrNoneOnSegments(locked, after.segment_id);

    const peers = locked.subnets;
    const rerouted = after.segment_id !== null && (patch.host_routes ?? after.gateway_ip !== subnet.gateway_ip);
    const host_routes = rerouted
      ? withPeerRoutes(after, withoutPeerRoutes(subnet, after.host_routes, peers), peers)
      : patch.host_routes;
    await Promise.all([
      updateObject(tx, SubnetRow, subnet.id, patch),
      storeDetails(tx, { subnet_id: subnet.id, ipam_subnet_id }, { ...patch, host_routes }),
    ]);
    if (after.enable_dhcp !== subnet.enable_dhcp || after.gateway_ip !== subnet.gateway_ip)
      recordChangeWithDependents(tx, 'subnet', [subnet.id]);
  }

  /** Ends allocation from a subnet that is to be removed, and waits for the allocations that are under way. */
  async close(tx: Transaction, id: string): Promise<void> {
    if (tx.firstTime(`closed:${id}`)) await tx.delete(IpamSubnetRow, { id: await this.spaces.ipamId(tx, id) });
  }

  /** Any addresses that ports still hold on it go with it. */
  async remove(tx: Transaction, subnet: Subnet): Promise<void> {
    await this.close(tx, subnet.id);
    await tx.lock(Locks.revise(NetworkRow, [subnet.network_id]), () => deleteObjects(tx, SubnetRow, [subnet.id]));
    if (subnet.segment_id !== null)
      await this.#reroute(tx, subnet.network_id, (peer) => withoutPeerRoutes(peer, peer.host_routes, [subnet]));
  }

  /** For a network that is being deleted, once its ports are gone. */
  async removeAllOf(tx: Transaction, networkId: string): Promise<void> {
    const ids = (await tx.find(SubnetRow, { network_id: networkId })).map(({ id }) => id);
    await Promise.all(ids.map((id) => this.close(tx, id)));
    await deleteObjects(tx, SubnetRow, ids);
  }

  async #create(tx: Transaction, viewer: Viewer, request: NewSubnet): Promise<string> {
    const subnet = { ...DEFAULTS, ...request, id: randomUUID() };
    const { id, network_id, segment_id } = subnet;
    checkAddresses(subnet.ip_version, subnet, this.#options);
    this.#checkSizes(subnet);
    checkModes(subnet);
    const locked = await lockNetwork(tx, network_id);
    // Every port of the network gets an address on each of these.
    if (isAutomatic(subnet)) this.#limits.check('max_slaac_subnets', locked.subnets.filter(isAutomatic).length + 1);
    const { block, ...origin } = await this.blocks.obtain(tx, viewer, subnet);
    checkBlock(block, subnet);
    if (subnet.enable_dhcp) checkFitForDhcp(block);
    const row = { ...subnet, ...origin, ...layOut(block, subnet, !!subnet.cidr), cidr: block.toString() };
    checkFitsNetwork(locked, block);
    checkAffinity(locked, row);
    await checkSegment(tx, network_id, segment_id);
    if (!subnet.service_types?.includes(ROUTED_SERVICE)) checkAllOrNoneOnSegments(locked, segment_id);

    await insertObjects(tx, SubnetRow, [row], () => [
      tx.insert(IpamSubnetRow, [{ id, neutron_subnet_id: id }]),
      storeDetails(tx, { subnet_id: id, ipam_subnet_id: id, fresh: true }, row),
    ]);
    if (segment_id !== null)
      await this.#reroute(tx, network_id, (peer, all) => withPeerRoutes(peer, peer.host_routes, all));
    return id;
  }

  #checkSizes({ allocation_pools = [], service_types = [] }: SubnetPatch, before?: Subnet): void {
    this.#limits.check('max_allocation_pools', allocation_pools.length, before?.allocation_pools.length);
    this.#limits.check('max_service_types', service_types.length, before?.service_types.length);
  }

  /** `routesOf` may only add routes, or only remove some. */
  async #reroute(
    tx: Transaction,
    networkId: string,
    routesOf: (subnet: Subnet, all: readonly Subnet[]) => HostRoute[],
  ): Promise<void> {
    const all = await this.read(tx, { viewer: EVERYTHING, filters: { network_id: [networkId] } });
    await Promise.all(all.map((subnet) => this.#storeRoutes(tx, subnet, routesOf(subnet, all))));
  }

  async #storeRoutes(tx: Transaction, subnet: Subnet, host_routes: HostRoute[]): Promise<void> {
    if (host_routes.length === subnet.host_routes.length) return;
    const key = { subnet_id: subnet.id, ipam_subnet_id: await this.spaces.ipamId(tx, subnet.id) };
    await tx.lock(Locks.revise(SubnetRow, [subnet.id]), () => storeDetails(tx, key, { host_routes }));
  }
}
