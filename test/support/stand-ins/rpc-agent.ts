import { connect } from 'amqplib';
import type { TestCloud } from '@deuteron/testing';

export const OBJECT_VERSIONS = {
  Port: '1.11',
  Network: '1.3',
  Subnet: '1.2',
  SecurityGroup: '1.6',
  SecurityGroupRule: '1.3',
  AddressGroup: '1.2',
  QosPolicy: '1.10',
  Trunk: '1.1',
  SubPort: '1.0',
  Log: '1.0',
  PortForwarding: '1.3',
};

const pushesOf = (...types: string[]) => types.map((type) => `neutron-vo-${type}-${OBJECT_VERSIONS[type]}`);
const notifier = (...names: string[]) => names.map((name) => `q-agent-notifier-${name}-update`);

/** What each of Neutron's agents reports, the topic that it calls, and the topics that it listens on. */
const KINDS = {
  dhcp: () => ({
    state: { agent_type: 'DHCP agent', binary: 'neutron-dhcp-agent', topic: 'dhcp_agent' },
    configurations: {},
    topics: ['dhcp_agent'],
  }),
  sriov: () => ({
    state: { agent_type: 'NIC Switch agent', binary: 'neutron-sriov-nic-agent', topic: 'N/A' },
    configurations: { device_mappings: { foo: ['eth1'] } },
    topics: [...notifier('port', 'network'), ...pushesOf('QosPolicy')],
  }),
  ovs: (host: string) => ({
    state: {
      agent_type: 'Open vSwitch agent',
      binary: 'neutron-openvswitch-agent',
      topic: 'N/A',
      resource_versions: OBJECT_VERSIONS,
    },
    configurations: {
      bridge_mappings: { public: 'br-ex' },
      integration_bridge: 'br-int',
      tunnel_types: ['vxlan'],
      tunneling_ip: `192.0.2.${/\d+$/.exec(host)?.[0] ?? 250}`,
      l2_population: true,
      arp_responder_enabled: true,
      enable_distributed_routing: true,
      in_distributed_mode: true,
      extensions: ['qos'],
      datapath_type: 'system',
      ovs_capabilities: { datapath_types: ['system'], iface_types: ['gre', 'internal', 'patch', 'system', 'vxlan'] },
      vhostuser_socket_dir: '/var/run/openvswitch',
      ovs_hybrid_plug: false,
      baremetal_smartnic: false,
      devices: 0,
    },
    topics: [
      ...notifier('l2population', 'tunnel', 'dvr'),
      'q-agent-notifier-tunnel-delete',
      ...pushesOf(...Object.keys(OBJECT_VERSIONS).filter((type) => type !== 'PortForwarding')),
    ],
  }),
  l3: () => ({
    state: { agent_type: 'L3 agent', binary: 'neutron-l3-agent', topic: 'l3_agent', availability_zone: 'nova' },
    configurations: {
      agent_mode: 'dvr_snat',
      handle_internal_only_routers: true,
      interface_driver: 'openvswitch',
      extensions: ['vpnaas', 'port_forwarding'],
    },
    topics: ['l3_agent', 'ipsec_agent', ...notifier('network'), ...pushesOf('PortForwarding')],
    calls: 'q-l3-plugin',
  }),
  baremetal: () => ({
    state: { agent_type: 'Baremetal Node', binary: 'ironic-neutron-agent', topic: 'N/A' },
    configurations: { bridge_mappings: { metal: 'yes' } },
    topics: [],
  }),
  metadata: () => ({
    state: { agent_type: 'Metadata agent', binary: 'neutron-metadata-agent', topic: 'N/A' },
    configurations: { nova_metadata_host: '127.0.0.1', nova_metadata_port: 8775 },
    topics: [],
  }),
};

const NAMESPACED = ['trunk', 'logging-plugin'];

export interface RpcAgentOptions {
  /** These are added to the usual ones of its kind, as are `topics`. */
  configurations?: object;
  topics?: string[];
  availability_zone?: string;
  onCast?: (cast) => void;
}

/** Reports once as one of Neutron's agents, and listens where that agent would. */
export async function rpcAgent(
  cloud: TestCloud,
  kind: keyof typeof KINDS,
  host: string,
  options: RpcAgentOptions = {},
) {
  const { state, configurations, topics, calls } = { calls: 'q-plugin', ...KINDS[kind](host) };
  const casts = [];
  let connection;

  async function listen() {
    connection = await connect(cloud.vhost.transportUrl.replace(/^rabbit/, 'amqp'));
    const channel = await connection.createChannel();
    const { queue } = await channel.assertQueue('', { exclusive: true });
    for (const topic of [...topics, ...(options.topics ?? [])]) {
      await channel.bindQueue(queue, 'neutron', `${topic}.${host}`);
      await channel.assertExchange(`${topic}_fanout`, 'fanout', { durable: false, autoDelete: true });
      await channel.bindQueue(queue, `${topic}_fanout`, '');
    }
    const keep = ({ content, fields }) => {
      const fanout = fields.exchange !== 'neutron';
      casts.push({ ...JSON.parse(JSON.parse(content.toString())['oslo.message']), fanout });
      options.onCast?.(casts.at(-1));
    };
    await channel.consume(queue, (message) => message && keep(message), { noAck: true });
  }

  function report(more = {}) {
    const agent_state = {
      ...state,
      host,
      configurations: { ...configurations, ...options.configurations },
      ...(options.availability_zone && { availability_zone: options.availability_zone }),
      ...more,
    };
    const time = new Date().toISOString().replace('Z', '000');
    return cloud.call('q-reports-plugin', 'report_state', { agent_state: { agent_state }, time });
  }

  await listen();
  await report();
  return {
    host,
    report,
    /** Every cast so far, in order. */
    casts,
    call: (method: string, args = {}, version = '1.0', topic = calls) =>
      cloud.call(topic, method, { host, ...args }, { version, namespace: NAMESPACED.find((each) => each === topic) }),
    /** The arguments of each such cast so far. */
    heard: (method: string) => casts.filter((cast) => cast.method === method).map(({ args }) => args.payload ?? args),
    /** Loses its queue, as when RabbitMQ restarts, until it is told to `listen`. */
    disconnect: () => connection.close(),
    listen,
    async [Symbol.asyncDispose]() {
      await cloud.sql('DELETE FROM agents WHERE host = ? AND agent_type = ?', host, state.agent_type);
      await connection.close();
    },
  };
}
