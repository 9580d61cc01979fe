import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Chassis, ChassisSpec } from '../../../tools/cloud/chassis.ts';
import type { Service } from '../../../tools/cloud/service.ts';
import { merge, type Settings } from '../../../tools/cloud/settings.ts';
import { eventually } from '../../../tools/cloud/wait.ts';
import { ROOT } from '../../../tools/cloud/workspace.ts';
import type { TestCloud } from '../test-cloud.ts';
import { keepEvidence } from './evidence.ts';
import { Machine } from './machine.ts';
import { Relay } from './relay.ts';

const DHCP_SCRIPT = join(ROOT, 'test/support/packets/udhcpc.sh');

/** `describe`, for tests that make network namespaces and TUN devices. Start their cloud in `beforeAll`. */
export function describeWithPackets(title: string, tests: () => void): void {
  if (process.getuid() === 0) return describe(title, tests);
  process.stderr.write(`Not run, because sending real packets takes root: ${title}\n`);
  describe.skip(title, tests);
}

/** A host whose Open vSwitch forwards real packets. */
export interface Node {
  machine: Machine;
  chassis: Chassis;
}

/**
 * The cables around a cloud from `startCloud({ chassis: [] })`: an underlay between its nodes, and the physical network
 * `public`, on which `outside` is the gateway.
 */
export class Fabric {
  static readonly OUTSIDE = { v4: '203.0.113.1', v6: '2001:db8::1' };

  /** The world beyond the cloud. It also holds the switches that join the nodes. */
  outside: Machine;
  readonly #cloud: TestCloud;
  readonly #folder: string;
  readonly #nodes = new Map<string, Node>();
  readonly #machines: Machine[] = [];
  readonly #ports = new Map<Machine, object>();
  readonly #relays = new Map<string, Relay>();

  constructor(cloud: TestCloud) {
    this.#cloud = cloud;
    this.#folder = join(cloud.folder, 'fabric');
  }

  /** Call `stop` afterwards, also if this fails. */
  async start(hosts: (string | ChassisSpec)[]): Promise<void> {
    await mkdir(this.#folder);
    globalThis.deuteronWorker().onFailure(async () => {
      const folder = await keepEvidence(this.#cloud, [...this.#nodes.values()], this.#machines, this.#ports);
      return `Databases, flows, routes, SAs and logs are kept in ${folder}`;
    });
    this.outside = await this.#machine('outside');
    await this.outside.ip(
      'link add name underlay up type bridge',
      'link add name public up address 02:00:00:00:00:01 type bridge mcast_snooping 0',
      `address add ${Fabric.OUTSIDE.v4}/24 dev public`,
      `address add ${Fabric.OUTSIDE.v6}/64 dev public nodad`,
    );
    await Promise.all(hosts.map((host, index) => this.#addNode(typeof host === 'string' ? { host } : host, index + 1)));
  }

  async stop(): Promise<void> {
    for (const relay of this.#relays.values()) relay.stop();
    await Promise.all(this.#machines.map((machine) => machine.stop()));
  }

  node(host: string): Node {
    return this.#nodes.get(host);
  }

  /** The external network that leads to `outside`. There can be one. Addresses below .100 are left to the test. */
  async publicNetwork() {
    const admin = this.#cloud.admin();
    const { network, subnet } = await admin.networkWithSubnet(
      {
        cidr: '203.0.113.0/24',
        enable_dhcp: false,
        allocation_pools: [{ start: '203.0.113.100', end: '203.0.113.250' }],
      },
      { 'router:external': true, 'provider:network_type': 'flat', 'provider:physical_network': 'public' },
    );
    const subnet6 = await admin.subnets.create({
      network_id: network.id,
      ip_version: 6,
      cidr: '2001:db8::/64',
      gateway_ip: Fabric.OUTSIDE.v6,
      enable_dhcp: false,
    });
    return { network, subnet, subnet6 };
  }

  /** Boots a server on a port, and resolves once it has taken its IPv4 address and routes from DHCP. */
  async boot(port: { id: string; mac_address: string }, host: string): Promise<Machine> {
    const vm = await this.#machine(`vm-${port.id.slice(0, 8)}`);
    this.#ports.set(vm, port);
    await this.node(host).machine.wire(`tap${port.id.slice(0, 11)}`, vm, 'eth0');
    await vm.ip(`link set eth0 address ${port.mac_address}`);
    await this.#cloud.boot(port, host);
    const options = ['-O', 'mtu', '-O', 'staticroutes'];
    await eventually(() =>
      vm.run('busybox', 'udhcpc', '-fqn', '-T1', '-t2', '-i', 'eth0', '-s', DHCP_SCRIPT, ...options),
    );
    return vm;
  }

  /** Another machine on the public network, beside `outside`. */
  async neighbour(name: string, address: string): Promise<Machine> {
    const machine = await this.#machine(name);
    await this.outside.wire(name, machine, 'eth0');
    await this.outside.ip(`link set ${name} master public`);
    await machine.ip(`address add ${address}/24 dev eth0`);
    return machine;
  }

  /** Starts an agent on a node, from where it reaches Southbound, the node's Open vSwitch and the broker. */
  async startAgent(app: string, host: string, config: Settings = {}): Promise<Service> {
    const { machine, chassis } = this.node(host);
    const own = {
      DEFAULT: { host, state_path: join(this.#cloud.folder, host) },
      ovn: { ovn_sb_connection: `unix:${this.#cloud.servers.southbound.socket}` },
      ovs: { ovsdb_connection: chassis.remote },
    };
    const agent = await this.#cloud.prepareService(app, { config: merge(own, config), within: machine.within });
    await this.reach(host, this.#cloud.vhost.amqpUrl);
    this.#relays.set(agent.name, await Relay.outOf(machine, portOf(agent.healthUrl), this.#folder));
    await agent.start();
    return agent;
  }

  /** Lets a node reach a server that listens on the host's loopback, at the same URL. The relay can be cut. */
  async reach(host: string, url: string): Promise<Relay> {
    const key = `${host}:${portOf(url)}`;
    if (!this.#relays.has(key)) {
      this.#relays.set(key, await Relay.into(this.node(host).machine, portOf(url), this.#folder));
    }
    return this.#relays.get(key);
  }

  async #addNode(spec: ChassisSpec, number: number): Promise<void> {
    const machine = await this.#machine(spec.host);
    const address = `192.0.2.${number}`;
    for (const lan of ['underlay', 'public']) {
      await machine.wire(lan, this.outside, `${lan}${number}`);
      await this.outside.ip(`link set ${lan}${number} master ${lan}`);
    }
    // Otherwise a peer can learn the cable's MAC address in place of the bridge's, and the tunnel drops everything.
    await machine.run('sysctl', '--write', 'net.ipv4.conf.underlay.arp_ignore=8');
    const externalIds = { 'ovn-encap-ip': address, ...spec.externalIds };
    const chassis = await this.#cloud.addChassis({ ...spec, externalIds, within: machine.within });
    await chassis.vsctl(
      ...['add-br', 'br-underlay', '--', 'set', 'Bridge', 'br-underlay', 'datapath_type=netdev'],
      ...['--', 'add-port', 'br-underlay', 'underlay', '--', 'add-port', 'br-public', 'public'],
    );
    await machine.ip(`address add ${address}/24 dev br-underlay`, 'link set br-underlay up');
    this.#nodes.set(spec.host, { machine, chassis });
  }

  #machine(name: string): Promise<Machine> {
    const machine = new Machine(this.#folder, name);
    this.#machines.push(machine);
    return machine.start();
  }
}

const portOf = (url: string) => Number(new URL(url).port);
