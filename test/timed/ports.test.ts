import { eventually, startAll, startCloud } from '@deuteron/testing';
import { Load, UNHARMED } from './load.ts';
import { expectWithin, RECOVERY_BOUND_MS, REPLY_BOUND_MS, report, timed } from './outcomes.ts';

const EVENTS_BOUND_MS = 30_000;
const PLUGGED = 'network-vif-plugged';
const UNPLUGGED = 'network-vif-unplugged';

const cloud = await startCloud({
  chassis: ['compute1'],
  services: ['api-gateway', 'ovn-translator', 'port-status', 'agent-liveness', 'maintenance'],
});
const [alice, nova] = [cloud.member('alice'), cloud.novaUser()];
const { network } = await alice.networkWithSubnet();
const service = cloud.service('port-status');

const boundPort = async () => cloud.bind(await alice.portOn(network));
const untilUp = (port, up: boolean) =>
  eventually(async () => expect((await cloud.northbound.portOf(port)).up).toBe(up));
const untilNovaHeard = (port, names: string[]) =>
  eventually(() => expect(cloud.nova.eventNamesFor(port)).toEqual(['network-changed', ...names]));

it('catches up with ports that came and went while all services were down, and repeats nothing that Neutron had said', async () => {
  const [steady, falling] = [
    await cloud.boot(await alice.portOn(network)),
    await cloud.boot(await alice.portOn(network)),
  ];
  const rising = await boundPort();
  await cloud.settled();

  await Promise.all(cloud.services.map((each) => each.kill()));
  // This is how a cloud that Neutron has run looks.
  await cloud.sql('DELETE FROM deuteron_nova_plugs');
  await cloud.plug(rising);
  await cloud.unplug(falling);
  await untilUp(rising, true);
  await untilUp(falling, false);
  await startAll(cloud.services);

  await expectWithin(RECOVERY_BOUND_MS, 'A port comes up while the services are down', async () => {
    await cloud.untilStatus(rising, 'ACTIVE');
    await untilNovaHeard(rising, [PLUGGED]);
  });
  await cloud.untilStatus(falling, 'DOWN');
  await untilNovaHeard(falling, [PLUGGED, UNPLUGGED]);
  await untilNovaHeard(steady, [PLUGGED]);
  expect((await alice.ports.show(steady)).revision_number).toBe(steady.revision_number);
});

/** Gives Nova four things to hear, and resolves to the wait for them. What timed out may be heard twice. */
async function lifeOfAPort() {
  const port = await cloud.boot(await alice.portOn(network));
  await cloud.unplug(port);
  await cloud.untilStatus(port, 'DOWN');
  await nova.ports.delete(port);
  expect(cloud.nova.eventsFor(port)).toEqual([]);
  return async () => {
    await cloud.settled('nova');
    const heard = cloud.nova.eventNamesFor(port);
    expect([...new Set(heard)]).toEqual(['network-changed', PLUGGED, UNPLUGGED, 'network-vif-deleted']);
    expect(heard.at(-1)).toBe('network-vif-deleted');
  };
}

it('keeps events in order while Nova is stopped, fails or hangs, and holds up no request', async () => {
  using load = await Load.start(cloud);

  await expectWithin(EVENTS_BOUND_MS, 'Nova stops', await cloud.nova.whileStopped(lifeOfAPort));
  await expectWithin(EVENTS_BOUND_MS, 'Nova answers 503', await cloud.nova.whileFailing(503, lifeOfAPort));
  await expectWithin(EVENTS_BOUND_MS, 'Nova hangs', await cloud.nova.whilePaused(lifeOfAPort));

  await load.expectRecovery('Requests while Nova is away', UNHARMED);
});

it.each([
  ['stops', 'whileStopped'],
  ['hangs', 'whilePaused'],
])('serves cached tokens while Keystone %s, and keeps events for when it is back', async (fate, whileAway) => {
  using load = await Load.start(cloud);
  const [stranger, port] = [cloud.member('stranger'), await boundPort()];
  await cloud.settled('nova');

  await cloud.keystone[whileAway](async () => {
    const asking = timed(stranger, 'GET', 'networks');
    // It forgets its own token, without which Nova takes no event.
    await service.whileKilled(() => cloud.plug(port));
    await eventually(async () => expect((await alice.ports.show(port)).status).toBe('ACTIVE'));
    await load.untilServed();

    const { reply, ms } = await asking;
    report(`A new token while Keystone ${fate}`, { slowestReplyMs: ms });
    expect(reply).toFailWith(503, 'ServiceUnavailable', /Keystone/);
    expect(ms).toBeLessThan(REPLY_BOUND_MS);
    expect(cloud.nova.eventNamesFor(port)).toEqual(['network-changed']);
  });

  await expectWithin(EVENTS_BOUND_MS, `Keystone ${fate}`, async () => {
    await untilNovaHeard(port, [PLUGGED]);
    await eventually(() => stranger.networks.list());
  });
  await load.expectRecovery(`Requests while Keystone ${fate}`, UNHARMED);
});

it('tells Nova of a deletion while Northbound is away', async () => {
  const port = await boundPort();

  const deletion = await cloud.servers.northbound.whileStopped(async () => {
    const replied = nova.ports.delete(port);
    await untilNovaHeard(port, ['network-vif-deleted']);
    return { replied };
  });

  await deletion.replied;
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
