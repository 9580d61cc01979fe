import { randomUUID } from 'node:crypto';
import { isAutomatic } from '@deuteron/core/addressing';
import { Ports } from '@deuteron/core/ports';
import { DeviceOwner, RouterPortRow, RouterRow, type SubnetRow } from '@deuteron/model';
import { sql, type Transaction } from '@deuteron/platform/database';
import { ApiError, BadRequest, Caller, EVERYTHING, type Viewer } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { changePolicy } from '@deuteron/plugins/qos';
import { Injectable } from '@nestjs/common';
import { ExternalNetworks } from '../external-networks.js';
import { RouterOptions } from '../options.js';
import { checkGatewaysCanChange, type LegChange } from './dependents.js';
import type { GatewayPlan, GatewayStep } from './gateway-plans.js';
import { checkNoOverlap, claimLegs, fixedIpsOf, legsBeside, legsOf } from './legs.js';
import { readdress } from './readdress.js';
import type { GatewayRequest } from './router.resource.js';
import { unlistedPortsOf } from './unlisted-ports.js';

@Injectable()
export class Gateways {
  constructor(
    private readonly ports: Ports,
    private readonly externalNetworks: ExternalNetworks,
    private readonly config: Config,
  ) {}

  async change(tx: Transaction, viewer: Viewer, routerId: string, plan: GatewayPlan): Promise<LegChange> {
    const before = await claimLegs(tx, routerId);
    const gateways = before.filter(({ isGateway }) => isGateway);
    const steps = plan(gateways);
    const dropped = gateways.filter((leg) => !steps.some((step) => step.leg === leg));
    // The old ones go first, so that the new ones may have their addresses.
    if (steps.length === 0) dropped.push(...(await unlistedPortsOf(tx, routerId, [DeviceOwner.routerGateway])));
    if (dropped.length > 0) await tx.update(RouterRow, { id: routerId }, { gw_port_id: null });
    await this.ports.remove(tx, dropped);

    const portIds = [];
    for (const step of steps) portIds.push(await this.#take(tx, viewer, routerId, step));

    const [primary] = steps;
    const undisturbed = primary?.leg === gateways[0] && !primary?.request;
    // Leaving `enable_snat` out passes policy, so it must not undo what an administrator has set on a gateway.
    const keepsSnat = primary !== undefined && gateways.length > 0 && viewer instanceof Caller && !viewer.isAdmin;
    const unnamed = undisturbed || keepsSnat ? undefined : this.config.get(RouterOptions).enable_snat_by_default;
    const enable_snat = primary?.request?.enable_snat ?? unnamed;
    const [after] = await Promise.all([
      legsOf(tx, routerId),
      tx.update(RouterRow, { id: routerId }, { gw_port_id: portIds[0] ?? null, enable_snat }),
      primary
        ? changePolicy(tx, viewer, 'gateway', routerId, primary.request?.qos_policy_id)
        : changePolicy(tx, EVERYTHING, 'gateway', routerId, null),
    ]);
    const change = { routerId, before, after };
    if (gateways.length > 0) await checkGatewaysCanChange(tx, viewer, change);
    return change;
  }

  /** Gives the gateways on a network an address from its new subnet, where they have none of that IP version. */
  async adopt(tx: Transaction, subnet: SubnetRow): Promise<void> {
    if (isAutomatic(subnet)) return;
    const lacking = await tx.rows<RouterPortRow>(sql`
      SELECT leg.* FROM ports p STRAIGHT_JOIN routerports leg ON leg.port_id = p.id
      WHERE p.network_id = ${subnet.network_id} AND p.device_owner = ${DeviceOwner.routerGateway} AND NOT EXISTS (
        SELECT 1 FROM ipallocations ip STRAIGHT_JOIN subnets s ON s.id = ip.subnet_id
        WHERE ip.port_id = p.id AND s.ip_version = ${subnet.ip_version})
      ORDER BY leg.router_id`);
    for (const { router_id, port_id } of lacking) {
      const legs = await claimLegs(tx, router_id);
      const leg = legs.find(({ id }) => id === port_id);
      try {
        await checkNoOverlap(tx, legsBeside(legs, subnet.network_id), [subnet]);
        if (leg) await readdress(tx, this.ports, leg, [...fixedIpsOf(leg), { subnet_id: subnet.id }]);
      } catch (error) {
        // A subnet that is full, overlaps one of the router's or is meant for other ports is a good subnet all the same.
        if (!(error instanceof ApiError)) throw error;
      }
    }
  }

  /** Resolves to the gateway's port. */
  async #take(tx: Transaction, viewer: Viewer, routerId: string, { leg, request }: GatewayStep): Promise<string> {
    if (!leg) return this.#create(tx, viewer, routerId, request);
    if (request?.external_fixed_ips?.length) {
      await this.#check(tx, viewer, request);
      await readdress(tx, this.ports, leg, request.external_fixed_ips);
    }
    return leg.id;
  }

  async #create(tx: Transaction, viewer: Viewer, router_id: string, request: GatewayRequest): Promise<string> {
    const { network_id, external_fixed_ips = [] } = request;
    const [subnets, legs] = await Promise.all([this.#check(tx, viewer, request), legsOf(tx, router_id)]);
    await checkNoOverlap(tx, legsBeside(legs, network_id), subnets);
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
    const subnets = await this.externalNetworks.hold(tx, viewer, request.network_id);
    for (const { ip_address } of request.external_fixed_ips ?? []) {
      if (ip_address !== undefined && subnets.some(({ gateway_ip }) => gateway_ip === ip_address))
        throw new BadRequest(`The external IP ${ip_address} is the gateway_ip of its subnet: choose another.`);
    }
    return subnets;
  }
}
