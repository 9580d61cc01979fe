import { connect } from 'amqplib';
import type { TestCloud } from '@deuteron/testing';

const KINDS = {
  dhcp: { agent_type: 'DHCP agent', binary: 'neutron-dhcp-agent', topic: 'dhcp_agent', configurations: {} },
  sriov: {
    agent_type: 'NIC Switch agent',
    binary: 'neutron-sriov-nic-agent',
    topic: 'N/A',
    configurations: { device_mappings: { foo: ['eth1'] } },
  },
};

const FANOUTS = {
  dhcp: ['dhcp_agent'],
  sriov: ['q-agent-notifier-port-update', 'q-agent-notifier-network-update', 'neutron-vo-QosPolicy-1.10'],
};

/** Reports once as one of Neutron's agents, and listens where that agent would. */
export async function rpcAgent(cloud: TestCloud, kind: keyof typeof KINDS, host: string) {
  const connection = await connect(cloud.vhost.transportUrl.replace(/^rabbit/, 'amqp'));
  const channel = await connection.createChannel();
  const { queue } = await channel.assertQueue('', { exclusive: true });
  if (kind === 'dhcp') await channel.bindQueue(queue, 'neutron', `dhcp_agent.${host}`);
  for (const topic of FANOUTS[kind]) {
    await channel.assertExchange(`${topic}_fanout`, 'fanout', { durable: false, autoDelete: true });
    await channel.bindQueue(queue, `${topic}_fanout`, '');
  }
  const casts = [];
  const keep = (message) => message && casts.push(JSON.parse(JSON.parse(message.content.toString())['oslo.message']));
  await channel.consume(queue, keep, { noAck: true });

  const time = new Date().toISOString().replace('Z', '000');
  await cloud.call('q-reports-plugin', 'report_state', {
    agent_state: { agent_state: { ...KINDS[kind], host } },
    time,
  });
  return {
    call: (method: string, args = {}, version = '1.0') =>
      cloud.call('q-plugin', method, { host, ...args }, { version }),
    /** The arguments of each such cast so far. */
    heard: (method: string) => casts.filter((cast) => cast.method === method).map(({ args }) => args.payload ?? args),
    async [Symbol.asyncDispose]() {
      await cloud.sql('DELETE FROM agents WHERE host = ?', host);
      await connection.close();
    },
  };
}
