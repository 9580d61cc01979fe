import { eventually, startCloud } from '@deuteron/testing';
import { startPythonPeer } from '../../../libraries/messaging/python-peer.ts';

const cloud = await startCloud({
  services: ['api-gateway', 'ovn-translator', 'maintenance'],
  chassis: [],
  config: { oslo_messaging_notifications: { topics: 'notifications,telemetry' } },
});
const alice = cloud.member('alice');
const maintenance = cloud.service('maintenance');

async function endsOf(scope) {
  await cloud.settled('notifications');
  return (await cloud.notifications(scope)).filter(({ event_type }) => event_type.endsWith('.end'));
}
const leads = (copy, lock) => copy.metric('deuteron_leader', { lock });
const namesIn = (notifications) => notifications.map(({ payload }) => payload.address_scope.name);

it("gives Python's listener what Designate and Ceilometer read", async () => {
  await using python = startPythonPeer(cloud.configFile);
  await python.listen('telemetry');

  const { body, headers } = await alice.request('POST', 'networks', {
    body: { network: { name: 'web' } },
  });
  const { id } = body.network;
  await alice.networks.update(id, { name: 'shop' });
  await alice.networks.delete(id);

  const heard = {};
  for (let count = 0; count < 6; count++) {
    const notification = await python.hear();
    heard[notification.event_type] = notification;
  }
  const context = {
    user_id: alice.userId,
    project_id: alice.projectId,
    project: alice.projectId,
    auth_token: null,
    project_name: expect.any(String),
  };
  const common = {
    publisher_id: 'network.controller',
    context,
    timestamp: expect.stringMatching(/^[\d-]{10} [\d:]{8}\.\d{6}$/),
  };
  expect(heard).toMatchObject({
    'network.create.start': { ...common, payload: { network: { name: 'web' } } },
    'network.create.end': { ...common, payload: body },
    'network.update.start': { ...common, payload: { id, network: { name: 'shop' } } },
    'network.update.end': { ...common, payload: { network: { id, name: 'shop' } } },
    'network.delete.start': { ...common, payload: { network_id: id } },
    'network.delete.end': { ...common, payload: { network_id: id, network: { id, name: 'shop' } } },
  });
  expect(heard['network.create.start'].payload).toEqual({ network: { name: 'web' } });
  // Ceilometer would report a tenant_id as the project of the network.
  const neutronsKeys =
    `auth_token can_set_project_id domain global_request_id has_global_access is_admin is_admin_project
    project project_domain project_id project_name read_only request_id resource_uuid roles show_deleted system_scope
    timestamp user user_domain user_id user_identity user_name`.split(/\s+/);
  const addedByListener = ['client_timeout'];
  for (const { context } of Object.values(heard))
    expect(new Set(Object.keys(context))).toEqual(new Set([...neutronsKeys, ...addedByListener]));
  expect(heard['network.create.end'].context.request_id).toBe(headers['x-openstack-request-id']);
  expect(JSON.stringify(heard)).not.toContain(alice.token);
});

it('announces no end for a write that was refused', async () => {
  const scope = await alice.addressScopes.create({ name: 'mine', ip_version: 4 });

  await expect(alice.addressScopes.update(scope, { name: 'ours', shared: true })).rejects.toHaveStatus(403);

  expect(namesIn(await endsOf(scope))).toEqual(['mine']);
});

it('goes on announcing while Northbound is away, where a copy that starts then replaces one that hangs', async () => {
  const published = (copy) => copy.metric('deuteron_notifications_published_total');
  const successor = await cloud.prepareService('maintenance', {});
  const scope = await alice.addressScopes.create({ name: 'before', ip_version: 4 });

  let ready;
  await cloud.servers.northbound.whileStopped(async () => {
    await eventually(async () => expect(await leads(maintenance, 'ovn_db_inconsistencies_periodics')).toBe(0));
    await alice.addressScopes.update(scope, { name: 'during' });
    expect(namesIn(await endsOf(scope))).toEqual(['before', 'during']);
    maintenance.pause();
    ready = successor.start();
    await alice.addressScopes.update(scope, { name: 'after' });
    await cloud.settled('notifications');
  });
  await ready;
  maintenance.resume();
  const [names, earlier] = [['a', 'b', 'c', 'd', 'e'], await published(maintenance)];
  for (const name of names) await alice.addressScopes.update(scope, { name });

  expect(namesIn(await endsOf(scope))).toEqual(['before', 'during', 'after', ...names]);
  expect(await published(maintenance)).toBe(earlier);
  await successor.stop();
  await eventually(async () => expect(await leads(maintenance, 'notifications')).toBe(1));
});

it('announces once and in order what was committed while the active copy hung and died', async () => {
  const second = await cloud.addService('maintenance');
  const names = Array.from({ length: 20 }, (_, index) => `name ${index}`);
  expect(await leads(second, 'notifications')).toBe(0);
  expect(await second.metric('deuteron_notifications_published_total')).toBe(0);

  maintenance.pause();
  const scope = await alice.addressScopes.create({ name: names[0], ip_version: 4 });
  for (const name of names.slice(1)) await alice.addressScopes.update(scope, { name });
  await maintenance.kill();

  const ends = await endsOf(scope);
  expect(namesIn(ends)).toEqual(names);
  expect(new Set(ends.map(({ message_id }) => message_id)).size).toBe(names.length);
  await eventually(async () =>
    expect(await second.metric('deuteron_notifications_published_total')).toBe(names.length),
  );
});
