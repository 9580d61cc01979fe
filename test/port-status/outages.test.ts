import { eventually, startCloud } from '@deuteron/testing';

const PLUGGED = 'network-vif-plugged';
const UNPLUGGED = 'network-vif-unplugged';

const cloud = await startCloud({ chassis: ['compute1'] });
const alice = cloud.member('alice');
const { network } = await alice.networkWithSubnet();
const service = cloud.service('port-status');

const boundPort = async () => cloud.bind(await alice.portOn(network));
const untilUp = (port, up: boolean) =>
  eventually(async () => expect((await cloud.northbound.portOf(port)).up).toBe(up));
const untilNovaHeard = (port, names: string[]) =>
  eventually(() => expect(cloud.nova.eventNamesFor(port)).toEqual(['network-changed', ...names]));

it('catches up with what happened while it was down, and repeats nothing that Neutron had said', async () => {
  const [steady, falling] = [
    await cloud.boot(await alice.portOn(network)),
    await cloud.boot(await alice.portOn(network)),
  ];
  const rising = await boundPort();
  await cloud.settled();

  await service.whileKilled(async () => {
    // This is how a cloud that Neutron has run looks.
    await cloud.sql('DELETE FROM deuteron_nova_plugs');
    await cloud.plug(rising);
    await cloud.unplug(falling);
    await untilUp(rising, true);
    await untilUp(falling, false);
  });

  await untilNovaHeard(rising, [PLUGGED]);
  await untilNovaHeard(falling, [PLUGGED, UNPLUGGED]);
  await untilNovaHeard(steady, [PLUGGED]);
  const statuses = await Promise.all([rising, falling].map((port) => alice.ports.show(port)));
  expect(statuses.map(({ status }) => status)).toEqual(['ACTIVE', 'DOWN']);
  expect((await alice.ports.show(steady)).revision_number).toBe(steady.revision_number);
});

it('keeps events in order while Nova is away', async () => {
  const port = await alice.portOn(network);

  await cloud.nova.whileStopped(async () => {
    await cloud.boot(port);
    await cloud.unplug(port);
    await cloud.untilStatus(port, 'DOWN');
    await cloud.novaUser().ports.delete(port);
  });

  await untilNovaHeard(port, [PLUGGED, UNPLUGGED, 'network-vif-deleted']);
});

it('moves on from events that Nova refuses', async () => {
  const [unknown, homeless] = [crypto.randomUUID(), crypto.randomUUID()];
  cloud.nova.refusals.set(unknown, 404).set(homeless, 422);
  for (const server of [unknown, homeless]) await cloud.bind(await alice.portOn(network), 'compute1', server);

  await untilNovaHeard(await boundPort(), []);

  for (const outcome of ['unknown_server', 'server_without_host']) {
    expect(await service.metric('deuteron_nova_events_total', { event: 'network-changed', outcome })).toBe(1);
  }
});

it('has a standby take over, which sends only the kinds of event that it is told to', async () => {
  const standby = await cloud.addService('port-status', { DEFAULT: { notify_nova_on_port_data_changes: false } });
  await service.stop();

  const port = await cloud.boot(await alice.portOn(network));

  await cloud.settled('nova');
  expect(cloud.nova.eventNamesFor(port)).toEqual([PLUGGED]);
  await standby.stop();
  await service.start();
});

it('lets nothing pile up in a cloud without Nova', async () => {
  await cloud.reconfigure({ nova: { auth_type: undefined, auth_url: undefined } }, ['port-status']);

  const port = await cloud.boot(await alice.portOn(network));

  await cloud.settled('nova');
  expect(cloud.nova.eventsFor(port)).toEqual([]);
});
