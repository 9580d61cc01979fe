import { eventually, type TestCloud } from '@deuteron/testing';

/** What the contract needs of a backend: Nova's and a host's part in a port's life. */
export interface BackendUnderTest {
  cloud: TestCloud;
  /** A host that the backend can bind to, and the `binding:vif_type` that it gives there. */
  host: string;
  vifType: string;
  /** What Nova sets on a port beside its server and its host. */
  binding?: object;
  plug(port): Promise<unknown>;
  unplug(port): Promise<unknown>;
}

const PLUGGED = 'network-vif-plugged';
const UNPLUGGED = 'network-vif-unplugged';

/** The scenarios that every backend passes. */
export function backendContract({ cloud, host, vifType, binding, plug, unplug }: BackendUnderTest): void {
  const [alice, nova] = [cloud.member('alice'), cloud.novaUser()];

  async function portBoundTo(wantedHost: string) {
    const port = await alice.portOn((await alice.networkWithSubnet()).network);
    const server = { device_id: crypto.randomUUID(), device_owner: 'compute:nova' };
    return nova.ports.update(port, { ...server, ...binding, 'binding:host_id': wantedHost });
  }

  const untilNovaHeard = (port, names: string[]) =>
    eventually(() => expect(cloud.nova.eventNamesFor(port).filter((name) => name.includes('-vif-'))).toEqual(names));

  it('binds a port on a host that it knows, and keeps it DOWN until it is plugged', async () => {
    const port = await portBoundTo(host);
    await cloud.settled();

    expect(await nova.ports.show(port)).toMatchObject({ 'binding:vif_type': vifType, status: 'DOWN' });
    await untilNovaHeard(port, []);
  });

  it('fails to bind on any other host', async () => {
    expect(await portBoundTo('nowhere')).toMatchObject({ 'binding:vif_type': 'binding_failed', status: 'DOWN' });
  });

  it('follows a port that is plugged, unplugged and deleted, and tells Nova of each step', async () => {
    const port = await portBoundTo(host);

    await plug(port);
    await cloud.untilStatus(port, 'ACTIVE');
    await untilNovaHeard(port, [PLUGGED]);

    await unplug(port);
    await cloud.untilStatus(port, 'DOWN');
    await untilNovaHeard(port, [PLUGGED, UNPLUGGED]);

    await nova.ports.delete(port);
    await untilNovaHeard(port, [PLUGGED, UNPLUGGED, 'network-vif-deleted']);
    expect(cloud.nova.eventsFor(port).at(-1)).toMatchObject({ server_uuid: port.device_id });
    await expect(alice.ports.show(port)).rejects.toHaveStatus(404);
  });

  it("publishes a port's notifications in order", async () => {
    const port = await portBoundTo(host);
    await nova.ports.delete(port);
    await cloud.settled();

    const published = (await cloud.notifications(port)).map(({ event_type }) => event_type);
    expect(published.filter((type) => type.endsWith('.end'))).toEqual([
      'port.create.end',
      'port.update.end',
      'port.delete.end',
    ]);
  });
}
