import { randomUUID } from 'node:crypto';
import { eventually, sharedCloud } from '@deuteron/testing';

const cloud = await sharedCloud();
const admin = cloud.admin();

async function rpcAgent(host: string) {
  const agent_state = {
    agent_type: 'DHCP agent',
    host,
    binary: 'neutron-dhcp-agent',
    topic: 'dhcp_agent',
    configurations: {},
  };
  const time = new Date().toISOString().replace('Z', '000');
  await cloud.call('q-reports-plugin', 'report_state', { agent_state: { agent_state }, time });
  const [agent] = await admin.agents.list({ host });
  return { ...agent, [Symbol.asyncDispose]: () => admin.agents.delete(agent) };
}

const give = (agent, network, user = admin) =>
  user.request('POST', `agents/${agent.id}/dhcp-networks`, { body: { network_id: network.id } });
const takeBack = (agent, network) => admin.request('DELETE', `agents/${agent.id}/dhcp-networks/${network.id}`);

it('gives a network to a DHCP agent and takes it back, keeping its port for the next', async () => {
  await using agent = await rpcAgent('python.example.org');
  const { network } = await admin.networkWithSubnet();
  expect(await admin.networks.read(network, 'dhcp-agents')).toEqual({ agents: [] });

  expect(await give(agent, network)).toMatchObject({ status: 201, text: 'null' });
  expect(await give(agent, network)).toFailWith(409, 'NetworkHostedByDHCPAgent');
  expect(await admin.networks.read(network, 'dhcp-agents')).toMatchObject({ agents: [{ id: agent.id }] });
  expect(await admin.agents.read(agent, 'dhcp-networks')).toMatchObject({ networks: [{ id: network.id }] });

  const port = await admin.portOn(network, {
    device_owner: 'network:dhcp',
    device_id: `dhcp58f3fca7-516d-5a25-bc89-c247432e7f21-${network.id}`,
  });
  expect(await takeBack(agent, network)).toHaveStatus(204);
  expect(await takeBack(agent, network)).toFailWith(409, 'NetworkNotHostedByDhcpAgent');
  expect(await admin.ports.show(port)).toMatchObject({ device_id: 'reserved_dhcp_port' });
  const payload = { agent: { id: agent.id, network_id: network.id } };
  await eventually(async () =>
    expect(await cloud.notifications(agent)).toMatchObject([
      { event_type: 'dhcp_agent.network.add', payload },
      { event_type: 'dhcp_agent.network.remove', payload },
    ]),
  );
});

it('takes only an enabled DHCP agent, an existing network and an administrator', async () => {
  await using agent = await rpcAgent('disabled');
  const network = await admin.networks.create();
  const [controller] = await admin.agents.list({ binary: 'ovn-controller' });
  await admin.agents.update(agent, { admin_state_up: false });

  expect(await give(agent, network)).toFailWith(404, 'InvalidDHCPAgent');
  expect(await give(controller, network)).toFailWith(404, 'AgentNotFound');
  expect(await give(agent, { id: randomUUID() })).toFailWith(404, 'NetworkNotFound');
  expect(await give(agent, {})).toHaveStatus(400);
  expect(await give(agent, network, cloud.member('alice'))).toFailWith(403, 'PolicyNotAuthorized');
});
