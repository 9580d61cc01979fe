/** The heaviest things that one project can ask of the API. */
import { type Api, ApiError, type Resource } from '../../bench/api.js';
import type { Site } from '../bench.js';
import { whole } from '../markdown.js';
import { addInterfaces, createMany, networkWithSubnet, routerBetween } from '../population.js';

export interface Neighbour extends Site {
  projectId: string;
  /** Builds what the noise needs. */
  member: Api;
  /** Sends one of the noisy requests, and notes its outcome. A refusal or a failure gives `undefined`. */
  attempt: (method: string, path: string, body?: object) => Promise<string | undefined>;
}

export interface Noise {
  name: string;
  title: string;
  /** Builds what it needs, and returns one round, which can be repeated. */
  prepare(neighbour: Neighbour): Promise<() => Promise<unknown>>;
}

const subnetOf = ({ id }: Resource, cidr: string) => ({ network_id: id, ip_version: 4, cidr });
/** The first three bytes of a /24 in 10.0.0.0/8. */
const prefix = (index: number) => `10.${index >> 8}.${index & 255}`;

function subnetsAtOnce(count: number): Noise {
  return {
    name: 'subnets',
    title: `${count} subnet creates at once on one network`,
    prepare: ({ member, attempt }) =>
      Promise.resolve(async () => {
        const network = await member.create('networks', {});
        const create = (_: unknown, index: number) =>
          attempt('POST', 'subnets', { subnet: subnetOf(network, `${prefix(index)}.0/24`) });
        await Promise.all(Array.from({ length: count }, create));
      }),
  };
}

async function networkOfPorts(member: Api, count: number): Promise<Resource> {
  const { network } = await networkWithSubnet(member, '10.0.0.0/16', {});
  await createMany(member, 'ports', count, () => ({ network_id: network.id }));
  return network;
}

function qosPolicy(ports: number): Noise {
  return {
    name: 'qos',
    title: `A QoS policy on a network of ${whole(ports)} ports, set and removed`,
    async prepare({ admin, projectId, member, attempt }) {
      const network = await networkOfPorts(member, ports);
      const policy = await admin.create('qos/policies', { project_id: projectId }, 'policy');
      await admin.create(`qos/policies/${policy.id}/bandwidth_limit_rules`, { max_kbps: 1000 }, 'bandwidth_limit_rule');
      return async () => {
        for (const qos_policy_id of [policy.id, null]) {
          await attempt('PUT', `networks/${network.id}`, { network: { qos_policy_id } });
        }
      };
    },
  };
}

function slaacSubnet(ports: number): Noise {
  return {
    name: 'slaac',
    title: `A SLAAC subnet on a network of ${whole(ports)} ports, created and deleted`,
    async prepare({ member, attempt }) {
      const { id: network_id } = await networkOfPorts(member, ports);
      const subnet = {
        network_id,
        ip_version: 6,
        cidr: 'fd00::/64',
        ipv6_ra_mode: 'slaac',
        ipv6_address_mode: 'slaac',
      };
      return async () => {
        const reply = await attempt('POST', 'subnets', { subnet });
        if (reply) await attempt('DELETE', `subnets/${(JSON.parse(reply) as { subnet: Resource }).subnet.id}`);
      };
    },
  };
}

function bulkOfPorts(count: number, subnets: number): Noise {
  return {
    name: 'bulk',
    title: `A bulk of ${count} ports on ${subnets} /16 subnets`,
    async prepare({ member, attempt }) {
      const network = await member.create('networks', {});
      await createMany(member, 'subnets', subnets, (index) => subnetOf(network, `10.${index}.0.0/16`));
      const ports = Array.from({ length: count }, () => ({ network_id: network.id }));
      return () => attempt('POST', 'ports', { ports });
    },
  };
}

/** Networks with a /24 each. */
async function separateSubnets(member: Api, count: number): Promise<Resource[]> {
  const networks = await createMany(member, 'networks', count, () => ({}));
  return createMany(member, 'subnets', count, (index) => ({
    network_id: networks[index]?.id,
    ip_version: 4,
    cidr: `${prefix(index)}.0/24`,
    enable_dhcp: false,
  }));
}

function manyRoutes(count: number, interfaces: number): Noise {
  return {
    name: 'routes',
    title: `${whole(count)} routes on a router with ${interfaces} interfaces, set and removed`,
    async prepare({ member, attempt }) {
      const router = await member.create('routers', {});
      await addInterfaces(member, router, await separateSubnets(member, interfaces));
      const all = Array.from({ length: count }, (_, index) => ({
        destination: `${prefix(0x8000 + index)}.0/24`,
        nexthop: `${prefix(index % interfaces)}.9`,
      }));
      return async () => {
        for (const routes of [all, []]) await attempt('PUT', `routers/${router.id}`, { router: { routes } });
      };
    },
  };
}

const ROUTED_NETWORKS = 10;

function wideForwardings(count: number, widest: number): Noise {
  // One protocol has too few ports for them all.
  const forwarding = (index: number, width: number) => {
    const first = 1 + Math.floor(index / 2) * widest;
    const range = `${first}:${first + width - 1}`;
    return { protocol: index % 2 === 0 ? 'tcp' : 'udp', external_port_range: range, internal_port_range: range };
  };
  return {
    name: 'forwardings',
    title: `${count} forwardings, widened to ${whole(widest)} ports each or to the limit, and narrowed`,
    async prepare({ external, member, attempt }) {
      const subnets = await separateSubnets(member, ROUTED_NETWORKS);
      await routerBetween(member, external, subnets);
      const internal_ip_address = `${prefix(0)}.9`;
      const fixed_ips = [{ ip_address: internal_ip_address }];
      const port = await member.create('ports', { network_id: subnets[0]?.network_id, fixed_ips });
      const floatingIp = await member.create('floatingips', { floating_network_id: external.id });
      const collection = `floatingips/${floatingIp.id}/port_forwardings`;
      const paths: string[] = [];
      for (let index = 0; index < count; index++) {
        const attributes = { internal_port_id: port.id, internal_ip_address, ...forwarding(index, 1) };
        const made = await member.create(collection, attributes, 'port_forwarding').catch((error: unknown) => {
          if (index === 0 || !(error instanceof ApiError) || error.status >= 500) throw error;
        });
        if (!made) break;
        paths.push(`${collection}/${made.id}`);
      }
      const resize = (index: number, width: number) =>
        attempt('PUT', String(paths[index]), { port_forwarding: forwarding(index, width) });
      return async () => {
        // Halving the width at each refusal fills whatever the limit leaves.
        let widened = 0;
        for (let width = widest; width > 1 && widened < paths.length;) {
          if (await resize(widened, width)) widened++;
          else width = Math.floor(width / 2);
        }
        for (let index = 0; index < widened; index++) await resize(index, 1);
      };
    },
  };
}

/** `sized` turns a full size into that of this run. */
export function noises(sized: (full: number) => number): Noise[] {
  return [
    subnetsAtOnce(sized(150)),
    qosPolicy(sized(2000)),
    slaacSubnet(sized(2000)),
    bulkOfPorts(sized(400), sized(100)),
    manyRoutes(sized(2000), sized(300)),
    wideForwardings(sized(64), Math.max(2, sized(2000))),
  ];
}
