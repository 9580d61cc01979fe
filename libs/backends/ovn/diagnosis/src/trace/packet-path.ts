/**
 * Follows one packet through ovn-trace's output, and describes each step in Neutron's terms. ovn-trace knows only the logical
 * network, so the ports, gateways and tunnels on the way are checked as `explain` checks them.
 */
import {
  checkPortWiring,
  checkRouterWiring,
  fault,
  labelOf,
  listed,
  loadPort,
  ok,
  type Finding,
  type Link,
  type Port,
} from '@deuteron/core/diagnosis';
import { addressVersion, Cidr } from '@deuteron/ip';
import { DeviceOwner, FloatingIpRow, PortRow, RouterRow, SubnetRow, VpnGatewayRow } from '@deuteron/model';
import { idInRouterPortName, routerName } from '@deuteron/ovn-schema';
import { differenceIn, northdIsBehind, type Context } from '../explain/common.js';
import { checkDistribution } from '../explain/floating-ip.js';
import { isVirtual } from '../explain/port.js';
import { atRouter, delivered, dropped, unclaimed, unforwarded, type PacketState } from './endings.js';
import type { Entry } from './ends.js';
import { neighbourAt } from './neighbours.js';
import { runOvnTrace, type Event, type Stage } from './ovn-trace.js';
import { EXTERNAL_MAC, serviceOf, type Packet } from './packet.js';
import { explainAcl, isAcl } from './rules.js';

const MOST_RUNS = 8;
const NAT = /^ct_([sd])nat\w*\(([^,)]+)|^ip[46]\.([sd])(?:rc|st) ?= ?([\da-f.:]+);/;
const BALANCE = /^ct_lb\w*\(backends=([^;)]+)/;
const ROUTING_STAGE = /^lr_in_(ip_routing|policy)/;
const NEXT_HOP = /^(?:xx)?reg0 = (\S+);/;
const EXIT = /^outport = "(.*)";/;

export class PacketPath {
  readonly links: Link[] = [];
  /** What ovn-trace printed: once, and again after each router that had to ask for a MAC address. */
  readonly outputs: string[] = [];
  readonly #at: PacketState;
  #stage: Stage = { type: 'stage', name: 'its first stage', match: '', priority: 0, actions: [] };
  /** The ACL that has matched in this pipeline. Only what follows shows whether it let the packet pass. */
  #acl?: Stage;
  /** The port that the router has chosen. */
  #exit = '';

  constructor(
    private readonly context: Context,
    packet: Packet,
    addressee?: Port,
  ) {
    this.#at = { packet, addressee, networkId: '', nextHop: '', direction: 'egress' };
  }

  add(link: string, finding: Finding): void {
    this.links.push({ link, ...finding });
  }

  async travel(first: Entry): Promise<void> {
    let next: Entry | Link[] = first;
    while (!Array.isArray(next) && this.outputs.length < MOST_RUNS) next = await this.#traceFrom(next);
    if (Array.isArray(next)) this.links.push(...next);
    else this.add('route', fault('no_route', 'the routers pass it round in a loop', 'Correct their extra routes.'));
  }

  /** Resolves to where the next run of ovn-trace starts, or else to its last links. */
  async #traceFrom({ networkId, inport, sourceMac, nextHop }: Entry): Promise<Entry | Link[]> {
    const { context } = this;
    if (!(await context.cloud.ovn.binding(inport))) {
      const stale = await differenceIn(context, [
        `network:${networkId}`,
        ...((await this.#portNamed(inport)) ? [`port:${inport}`] : []),
      ]);
      return [{ link: 'southbound', ...(stale ?? northdIsBehind(`port ${inport}`)) }];
    }
    Object.assign(this.#at, { networkId, nextHop, router: undefined });
    const destinationMac = (await neighbourAt(context, networkId, nextHop)).port?.mac_address ?? EXTERNAL_MAC;
    const { events, output } = await runOvnTrace(context.cloud, {
      inport,
      sourceMac,
      destinationMac,
      packet: this.#at.packet,
    });
    this.outputs.push(output);
    return this.#follow(events);
  }

  async #follow(events: readonly Event[]): Promise<Entry | Link[]> {
    const at = this.#at;
    for (const event of events) {
      if (event.type === 'stage') {
        const isAnswered = event.name === 'lr_in_ip_input' && event.actions.some((action) => action.includes('<->'));
        if (at.router && isAnswered) return [atRouter(at.router, at.packet)];
        this.#pass(event);
      } else if (event.type === 'reaction') {
        return ['arp', 'nd_ns'].includes(event.kind) ? this.#resolve() : this.#drop();
      } else {
        await this.#reportAcl(true);
        if (event.type === 'flood') return this.#flood(event.branches);
        if (event.type === 'ingress') await this.#enter(event.port);
        else if (event.type === 'egress') await this.#approach(event.port);
        else if (!at.port?.router_id) return delivered(this.context, at);
        // A virtual address's own groups never apply. Had a port answered for it, the packet would have gone there.
        if (event.type === 'egress' && at.port && (await isVirtual(this.context, at.port)))
          return [{ link: 'port', ...(await checkPortWiring(this.context, at.port.id)) }];
      }
    }
    return this.#drop();
  }

  async #portNamed(name: string): Promise<Port | undefined> {
    const port = await this.context.session.findOne(PortRow, { id: idInRouterPortName(name) ?? name });
    return port && loadPort(this.context, port.id);
  }

  async #enter(name: string): Promise<void> {
    const at = this.#at;
    if (at.router) await this.#crossGateway(at.packet.source);
    [at.port, at.direction] = [await this.#portNamed(name), 'egress'];
    const id = idInRouterPortName(name) && at.port?.router_id;
    at.router = id ? await this.context.session.findOne(RouterRow, { id }) : undefined;
    if (at.router) await this.#crossGateway(at.packet.destination);
  }

  async #approach(name: string): Promise<void> {
    const at = this.#at;
    [at.port, at.direction] = [await this.#portNamed(name), 'ingress'];
    if (!at.router || !at.port) return;
    at.networkId = at.port.network_id;
    const isTransit = await this.context.session.findOne(VpnGatewayRow, { transit_network_id: at.networkId });
    const by = at.nextHop === at.packet.destination ? '' : `, by way of ${at.nextHop}`;
    this.add(
      'route',
      ok(`${this.#actor} sends it to ${isTransit ? 'its VPN' : `network ${labelOf(at.port.network)}${by}`}`),
    );
  }

  get #actor(): string {
    return this.#at.router ? `router ${labelOf(this.#at.router)}` : 'the network';
  }

  /** A distributed floating IP crosses on its port's host, and everything else on the gateway's chassis. */
  async #crossGateway(floating_ip_address: string): Promise<void> {
    const { router_id, device_owner } = { ...this.#at.port };
    if (!router_id || device_owner !== DeviceOwner.routerGateway) return;
    const floatingIp = await this.context.session.findOne(FloatingIpRow, { floating_ip_address, router_id });
    const distributed = floatingIp && (await checkDistribution(this.context, floatingIp));
    this.add('gateway', distributed ?? (await checkRouterWiring(this.context, router_id)));
  }

  #pass(stage: Stage): void {
    this.#stage = stage;
    if (isAcl(stage)) this.#acl = stage;
    for (const action of stage.actions) {
      const [field, address] = NAT.exec(action)?.slice(1).filter(Boolean) ?? [];
      if (address) this.#translate(field === 's' ? 'source' : 'destination', address);
      const [, backends] = BALANCE.exec(action) ?? [];
      if (backends) this.#balance(backends.split(','));
      if (!ROUTING_STAGE.test(stage.name)) continue;
      const [, hop] = NEXT_HOP.exec(action) ?? [];
      if (hop) this.#at.nextHop = addressVersion(hop) ? hop : this.#at.packet.destination;
      this.#exit = EXIT.exec(action)?.[1] ?? this.#exit;
    }
  }

  #translate(field: 'source' | 'destination', address: string): void {
    const { packet } = this.#at;
    if (packet[field] === address) return;
    this.add('nat', ok(`${this.#actor} translates the ${field} ${packet[field]} to ${address}`));
    this.#at.packet = { ...packet, [field]: address };
  }

  /** Backends are `ADDRESS`, `ADDRESS:PORT` or `[ADDRESS]:PORT`. ovn-trace does not say which of several it picks. */
  #balance(backends: readonly string[]): void {
    const { packet, nextHop } = this.#at;
    const [first = ''] = backends;
    const [, destination = first, port] = addressVersion(first) ? [] : (/^\[?(.*?)\]?:(\d+)$/.exec(first) ?? []);
    this.add(
      'nat',
      ok(`${this.#actor} forwards ${serviceOf(packet)} of ${packet.destination} to ${listed(backends, 'or')}`),
    );
    if (nextHop === packet.destination) this.#at.nextHop = destination;
    this.#at.packet = { ...packet, destination, ...(port && { port: Number(port) }) } as Packet;
  }

  async #reportAcl(passed: boolean): Promise<void> {
    const [acl, { port, direction, packet }] = [this.#acl, this.#at];
    this.#acl = undefined;
    if (acl) this.add(direction, await explainAcl(this.context, port, direction, packet, acl, passed));
  }

  async #drop(): Promise<Link[]> {
    const isFiltered = this.#acl !== undefined && this.#stage.name.includes('_acl');
    await this.#reportAcl(!isFiltered);
    const { port, direction } = this.#at;
    // A sender that is switched off has been reported already.
    if (isFiltered || (direction === 'egress' && port?.admin_state_up === false && !port.router_id)) return [];
    return [await dropped(this.context, this.#at, this.#stage)];
  }

  /** A switch floods what is for a MAC address that it does not know. Only one of the receivers would take it. */
  async #flood(branches: readonly Event[][]): Promise<Entry | Link[]> {
    const { port } = await neighbourAt(this.context, this.#at.networkId, this.#at.nextHop);
    const branch = branches.find(([first]) => first?.type === 'egress' && first.port === port?.id);
    return branch ? this.#follow(branch) : this.#drop();
  }

  /** A router that has yet to learn its next hop's MAC address asks for it, and there ovn-trace stops following the packet. */
  async #resolve(): Promise<Entry | Link[]> {
    const at = this.#at;
    const exit = await this.#portNamed(this.#exit);
    if (!exit) return this.#drop();
    const { port: neighbour, floatingIp } = await neighbourAt(this.context, exit.network_id, at.nextHop);
    if (floatingIp && floatingIp.router_id === at.router?.id && !floatingIp.fixed_port_id)
      return [unforwarded(floatingIp, at.packet)];
    await this.#approach(this.#exit);
    if (exit.device_owner === DeviceOwner.routerGateway) await this.#masquerade(exit);
    await this.#crossGateway(at.packet.source);
    if (!neighbour) return [await unclaimed(this.context, at)];
    return { networkId: exit.network_id, inport: exit.id, sourceMac: exit.mac_address, nextHop: at.nextHop };
  }

  /** Does what the router's egress pipeline would have: the most specific NAT row wins. */
  async #masquerade({ router_id, network_id }: Port): Promise<void> {
    const { northbound } = this.context.cloud.ovn;
    const [router] = await northbound.where('Logical_Router', [['name', '==', routerName(router_id ?? '')]]);
    const subnets = await this.context.session.find(SubnetRow, { network_id });
    const [best] = (await northbound.follow('NAT', router?.nat ?? []))
      .filter(
        ({ type, external_ip }) => type !== 'dnat' && subnets.some(({ cidr }) => Cidr.parse(cidr).has(external_ip)),
      )
      .map(({ logical_ip, external_ip }) => ({ inside: Cidr.parse(logical_ip), external_ip }))
      .filter(({ inside }) => inside.has(this.#at.packet.source))
      .sort((a, b) => Number(a.inside.size - b.inside.size));
    if (best) this.#translate('source', best.external_ip);
  }
}
