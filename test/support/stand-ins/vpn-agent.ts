import { eventually, type TestCloud } from '@deuteron/testing';
import { connect } from 'amqplib';

const ID_KEY = 'neutron:ovn-vpnagent-id';

/** A VPN agent that registers in Southbound and listens on the bus, and does the rest only when a test says so. */
export async function standInAgent(cloud: TestCloud, host: string) {
  const id = `vpn-${host}`;
  const { systemId } = cloud.chassis(host);
  const messages = [];
  const connection = await connect(cloud.vhost.amqpUrl);
  const channel = await connection.on('error', () => undefined).createChannel();
  const { queue } = await channel.assertQueue(`ipsec_agent.${host}`, { exclusive: true, durable: false });
  await channel.assertExchange('neutron', 'topic', { durable: false });
  await channel.bindQueue(queue, 'neutron', queue);
  await channel.consume(queue, ({ content }) => messages.push(JSON.parse(JSON.parse(content)['oslo.message'])), {
    noAck: true,
  });
  afterAll(() => connection.close().catch(() => undefined));

  const untilAlive = (alive: boolean) =>
    eventually(async () => expect((await cloud.admin().agents.show(id)).alive).toBe(alive));
  const ask = async (method: string, args: object) =>
    JSON.parse(JSON.stringify((await cloud.call('ipsec_driver', method, args)) ?? null));

  return {
    id,
    ask,
    /** It writes its id and never a heartbeat, as an agent does at its first start. */
    async register() {
      await cloud.sbctl('set', 'Chassis_Private', systemId, `external_ids:"${ID_KEY}"="${id}"`);
      await untilAlive(true);
    },
    async die() {
      await cloud.sbctl('remove', 'Chassis_Private', systemId, 'external_ids', `"${ID_KEY}"`);
      await untilAlive(false);
    },
    told: (method: string, router: { id: string }) =>
      messages.filter((each) => each.method === method && JSON.stringify(each.args).includes(router.id)),
    servicesOf: async (router: { id: string }) =>
      (await ask('get_vpn_services_on_host', { host })).filter(({ router_id }) => router_id === router.id),
    report({ id, vpnservice_id }, status: string, more = {}) {
      const report = { status, updated_pending_status: true, ...more };
      return ask('update_status', {
        status: [{ ...report, id: vpnservice_id, ipsec_site_connections: { [id]: report } }],
      });
    },
  };
}
