import { randomUUID } from 'node:crypto';
import { eventually, sharedCloud } from '@deuteron/testing';
import { chassisOrders, repairEverything, routedProject } from './topology.ts';

const cloud = await sharedCloud();
const admin = cloud.admin();

const hostsOf = async (router) => (await admin.routers.read(router, 'l3-agents')).agents;
const prioritiesOf = async (router) =>
  (await hostsOf(router)).map(({ id, ha_chassis_priority }) => [id, ha_chassis_priority]);
const routersOn = async (agent) => (await admin.agents.read(agent, 'l3-routers')).routers.map(({ id }) => id);
const add = (agent, body, user = admin) => user.request('POST', `${admin.agents.pathOf(agent)}/l3-routers`, { body });
const update = (agent, router, body) =>
  admin.request('PUT', `${admin.agents.pathOf(agent)}/l3-routers/${router.id}`, { body });
const remove = (agent, router) => admin.request('DELETE', `${admin.agents.pathOf(agent)}/l3-routers/${router.id}`);

it("serves a network's external ports where its router is, in the order that an administrator sets", async () => {
  const { inside, router } = await routedProject(cloud);
  await admin.portOn(inside.network, { 'binding:vnic_type': 'direct' });
  const [host, standby] = await hostsOf(router);
  const networkOrder = async () => (await chassisOrders(cloud))[inside.network.id];
  expect(await networkOrder()).toEqual([host.id, standby.id]);

  expect(await update(standby, router, { ha_chassis_priority: 10 })).toMatchObject({ status: 200, text: 'null' });

  await eventually(async () => expect(await networkOrder()).toEqual([standby.id, host.id]));
  await eventually(async () =>
    expect(await cloud.notifications(router)).toContainEqual(
      expect.objectContaining({
        event_type: 'l3_agent.router.update',
        payload: { agent: { id: standby.id, router_id: router.id } },
      }),
    ),
  );
});

// These chassis exchange no BFD packets, so one claims a gateway only as the sole member of its group.
it('binds the gateway port to the host of its chassis', async () => {
  const { router, gateway } = await routedProject(cloud);
  const [first, second] = await hostsOf(router);
  const boundTo = ({ host }) =>
    eventually(async () =>
      expect(await admin.ports.show(gateway)).toMatchObject({ status: 'ACTIVE', 'binding:host_id': host }),
    );

  await remove(first, router);
  await boundTo(second);

  await remove(second, router);
  await add(first, { router_id: router.id });
  await boundTo(first);
});

it('keeps a router off a chassis until an administrator puts it back', async () => {
  const { alice, router } = await routedProject(cloud);
  const [host, standby] = await hostsOf(router);
  expect(await routersOn(standby)).toContain(router.id);

  expect(await remove(standby, router)).toHaveStatus(204);
  await alice.routers.update(router, { name: 'renamed' });
  await repairEverything(cloud);

  expect(await prioritiesOf(router)).toEqual([[host.id, 2]]);
  expect(await routersOn(standby)).not.toContain(router.id);

  expect(await add(standby, { router_id: router.id, ha_chassis_priority: 7 })).toHaveStatus(201);
  await repairEverything(cloud);
  expect(await prioritiesOf(router)).toEqual([
    [standby.id, 7],
    [host.id, 2],
  ]);
});

it('refuses what cannot be hosted so', async () => {
  const { alice, router } = await routedProject(cloud);
  const [host, standby] = await hostsOf(router);
  const inner = await alice.routers.create();
  const router_id = router.id;

  expect(await add(host, { router_id }, alice)).toFailWith(403, 'PolicyNotAuthorized');
  expect(await add(host, { router_id })).toFailWith(409, 'RouterHostedByL3Agent');
  expect(await add(host, {})).toHaveStatus(400);
  expect(await add(host, { router_id: randomUUID() })).toFailWith(404, 'RouterNotFound');
  expect(await add(host, { router_id: inner.id })).toFailWith(409, 'RouterDoesntSupportScheduling');
  expect(await add('nobody', { router_id })).toFailWith(404, 'InvalidL3Agent');
  expect(await update(standby, router, { ha_chassis_priority: 2 })).toFailWith(409, 'HAChassisPriorityAlreadyAssigned');
  expect(await update(standby, router, { ha_chassis_priority: 32768 })).toFailWith(400, 'InvalidHAChassisPriority');
  expect(await remove(host, inner)).toFailWith(409, 'RouterNotHostedByL3Agent');

  expect(await hostsOf(inner)).toEqual([]);
  expect(await prioritiesOf(router)).toEqual([
    [host.id, 2],
    [standby.id, 1],
  ]);
});
