import { randomUUID } from 'node:crypto';
import { isAutomatic } from '@deuteron/core/addressing';
import { Hooks } from '@deuteron/core/extensions';
import { Ports } from '@deuteron/core/ports';
import { DeviceOwner, RouterPortRow, RouterRow, selectFrom, type SubnetRow } from '@deuteron/model';
import { STRAIGHT_JOIN, type Transaction } from '@deuteron/platform/database';
import { ApiError, BadRequest, Caller, EVERYTHING, type Viewer } from '@deuteron/platform/rest';
import { allNamed, Config } from '@deuteron/platform/runtime';
import { changePolicy } from '@deuteron/plugins/qos';
import { Injectable } from '@nestjs/common';
import { lockExternalNetwork } from '../external-networks.js';
import { RouterLimits, RouterOptions } from '../options.js';
import { RouterStorageHooks } from '../router-hooks.js';
import { checkGatewaysCanChange, type RouterPortsChange } from './dependents.js';
import type { GatewayPlan, GatewayStep } from './gateway-plans.js';
import { readdress } from './readdress.js';
import { checkNoOverlap, fixedIpsOf, lockRouterPorts, portsBeside, routerPortsOf } from './router-ports.js';
import type { GatewayRequest } from './router.resource.js';
import { unlistedPortsOf } from './unlisted-ports.js';

@Injectable()
export class Gateways {
  constructor(
    private readonly ports: Ports,
    private readonly hooks: Hooks,
    private readonly config: Config,
  ) {}

  async change(tx: Transaction, viewer: Viewer, routerId: string, plan: GatewayPlan): Promise<RouterPortsChange> {
    const before = await lockRouterPorts(tx, routerId);
    const gateways = before.filter(({ isGateway }) => isGateway);
    const steps = plan(gateways);
    this.config.get(RouterLimits).check('max_router_gateways', steps.length, gateways.length);
    const [primary] = steps;
    const unchanged = primary?.gateway === gateways[0] && !primary?.request;
    // Leaving `enable_snat` out passes policy, so it must not undo what an administrator has set on a gateway.
    const keepsSnat = primary !== undefined && gateways.length > 0 && viewer instanceof Caller && !viewer.isAdmin;
    const defaultSnat = unchanged || keepsSnat ? undefined : this.config.get(RouterOptions).enable_snat_by_default;
    const enable_snat = primary?.request?.enable_snat ?? defaultSnat;

    const dropped = gateways.filter((routerPort) => !steps.some((step) => step.gateway === routerPort));
    // The old ones go first, so that the new ones may have their addresses.
    if (steps.length === 0) dropped.push(...(await unlistedPortsOf(tx, routerId, [DeviceOwner.routerGateway])));
    if (dropped.length > 0) await tx.update(RouterRow, { id: routerId }, { gw_port_id: null, enable_snat });
    await this.ports.remove(tx, dropped);

    const portIds = [];
    for (const step of steps) portIds.push(await this.#applyStep(tx, viewer, routerId, step));

    const { after } = await allNamed({
      after: routerPortsOf(tx, routerId),
      router: primary && tx.update(RouterRow, { id: routerId }, { gw_port_id: portIds[0], enable_snat }),
      policy: primary
        ? changePolicy(tx, viewer, 'gateway', routerId, primary.request?.qos_policy_id)
        : changePolicy(tx, EVERYTHING, 'gateway', routerId, null),
    });
    const change = { routerId, before, after };
    if (gateways.length > 0) await checkGatewaysCanChange(tx, viewer, change);
    await this.hooks.inTurn(RouterStorageHooks, (hooks) => hooks.afterGatewaysChanged?.(tx, viewer, change));
    return change;
  }

  /** Gives the gateways on a network an address from its new subnet, where they have none of that IP version. */
  async addAddressesFrom(tx: Transaction, subnet: SubnetRow): Promise<void> {
    if (isAutomatic(subnet)) return;
    const lacking = await tx.rows(
      selectFrom('ports as p')
        .modifyFront(STRAIGHT_JOIN)
        .innerJoin('routerports as rp', 'rp.port_id', 'p.id')
        .select(['rp.router_id', 'rp.port_id'])
        .where('p.network_id', '=', subnet.network_id)
        .where('p.device_owner', '=', DeviceOwner.routerGateway)
        .where((eb) =>
          eb.not(
            eb.exists(
              eb
                .selectFrom('ipallocations as ip')
                .modifyFront(STRAIGHT_JOIN)
                .innerJoin('subnets as s', 's.id', 'ip.subnet_id')
                .select('s.id')
                .whereRef('ip.port_id', '=', 'p.id')
                .where('s.ip_version', '=', subnet.ip_version),
            ),
          ),
        )
        .orderBy('rp.router_id'),
    );
    for (const { router_id, port_id } of lacking) {
      const routerPorts = await lockRouterPorts(tx, router_id);
      const routerPort = routerPorts.find(({ id }) => id === port_id);
      try {
        await checkNoOverlap(tx, portsBeside(routerPorts, subnet.network_id), [subnet]);
        if (routerPort)
          await readdress(tx, this.ports, routerPort, [...fixedIpsOf(routerPort), { subnet_id: subnet.id }]);
      } catch (error) {
        // A subnet that is full, overlaps one of the router's or is meant for other ports is a good subnet all the same.
        if (!(error instanceof ApiError)) throw error;
      }
    }
  }

  /** Resolves to the gateway's port. */
  async #applyStep(
    tx: Transaction,
    viewer: Viewer,
    routerId: string,
    { gateway, request }: GatewayStep,
  ): Promise<string> {
    if (!gateway) return this.#create(tx, viewer, routerId, request);
    if (request?.external_fixed_ips?.length) {
      await this.#check(tx, viewer, request);
      await readdress(tx, this.ports, gateway, request.external_fixed_ips);
    }
    return gateway.id;
  }

  async #create(tx: Transaction, viewer: Viewer, router_id: string, request: GatewayRequest): Promise<string> {
    const { network_id, external_fixed_ips = [] } = request;
    const { subnets, routerPorts } = await allNamed({
      subnets: this.#check(tx, viewer, request),
      routerPorts: routerPortsOf(tx, router_id),
    });
    await checkNoOverlap(tx, portsBeside(routerPorts, network_id), subnets);
    const id = randomUUID();
    const device_owner = DeviceOwner.routerGateway;
    const fixed_ips = external_fixed_ips.length > 0 ? external_fixed_ips : undefined;
    // It has no project, which hides it from the router's.
    await this.ports.create(tx, EVERYTHING, [
      { id, network_id, project_id: '', device_id: router_id, device_owner, fixed_ips },
    ]);
    await tx.insert(RouterPortRow, [{ router_id, port_id: id, port_type: device_owner }]);
    return id;
  }

  /** Resolves to the subnets of the request's network. */
  async #check(tx: Transaction, viewer: Viewer, request: GatewayRequest): Promise<SubnetRow[]> {
    const subnets = await lockExternalNetwork(tx, viewer, request.network_id);
    for (const { ip_address } of request.external_fixed_ips ?? []) {
      if (ip_address !== undefined && subnets.some(({ gateway_ip }) => gateway_ip === ip_address))
        throw new BadRequest(`The external IP ${ip_address} is the gateway_ip of its subnet: choose another.`);
    }
    return subnets;
  }
}
