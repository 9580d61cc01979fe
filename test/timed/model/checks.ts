// What must be true whenever the cloud has come to rest.
import { eventually, type TestCloud, type User } from '@deuteron/testing';
import { contentOf, expectSameContent, loseNorthbound } from '../northbound.ts';

const PATIENCE = { timeoutMs: 20_000 };
const isOfServer = ({ device_owner }) => device_owner === 'compute:nova';

export async function expectNorthboundToMatchSql(cloud: TestCloud): Promise<void> {
  await cloud.settled('ovn');
  // A call is lost if it reaches a restarted broker before the translator does.
  const plan = () => cloud.call('deuteron-translator', 'plan', {}, { timeoutMs: PATIENCE.timeoutMs / 2 });
  await eventually(async () => expect((await plan()).entries).toHaveLength(0), PATIENCE);
}

export function expectNoAddressTwice(ports): void {
  const held = ports.flatMap(({ fixed_ips }) => fixed_ips.map((each) => `${each.subnet_id} ${each.ip_address}`));
  expect(held.filter((address, index) => held.indexOf(address) !== index)).toEqual([]);
}

/** Resolves to the ports, once OVN has done all that Northbound asks and their statuses say what came of it. */
export async function expectStatusesToMatchOvn(cloud: TestCloud, user: User) {
  await cloud.nbctl('--wait=hv', 'sync');
  return eventually(async () => {
    const [ports, rows, bindings, chassis] = await Promise.all([
      user.ports.list(),
      cloud.northbound.rows('Logical_Switch_Port'),
      cloud.southbound.rows('Port_Binding'),
      cloud.southbound.rows('Chassis'),
    ]);
    const hostOf = (name: string) => {
      const binding = bindings.find(({ logical_port }) => logical_port === name);
      return chassis.find(({ _uuid }) => _uuid === binding?.chassis)?.hostname;
    };
    const isActive = (port) => {
      const up = port.admin_state_up && rows.find(({ name }) => name === port.id)?.up === true;
      if (port.device_owner === 'network:router_gateway') return hostOf(`cr-lrp-${port.id}`) !== undefined;
      if (port.device_owner === 'network:router_interface') return up;
      if (port.device_owner === 'trunk:subport') return up && hostOf(port.id) !== undefined;
      return up && port['binding:vif_type'] === 'ovs' && hostOf(port.id) === port['binding:host_id'];
    };
    // A migration that a fault cut short leaves two chassis with the port, and then either status is fair.
    const atRest = ports.filter((port) => !port['binding:profile']?.migrating_to);
    const wrong = atRest.filter((port) => (port.status === 'ACTIVE') !== isActive(port));
    expect(wrong.map((port) => ({ port, heldBy: hostOf(port.id) }))).toEqual([]);
    return ports;
  }, PATIENCE);
}

/** `earlier` are the ports as they were at the last check, and `detached` says which may have left their server since. */
export async function expectNovaToKnow(cloud: TestCloud, user: User, earlier, detached: (id: string) => boolean) {
  await eventually(async () => {
    const ports = await user.ports.list();
    const misled = ports.filter(isOfServer).flatMap((port) => {
      const last = cloud.nova.eventsFor(port).findLast(({ name }) => name.endsWith('plugged'));
      const plugged = last?.name === 'network-vif-plugged' && last.server_uuid === port.device_id;
      return plugged === (port.status === 'ACTIVE') ? [] : [{ id: port.id, status: port.status, last }];
    });
    expect(misled).toEqual([]);

    const deleted = earlier.filter(isOfServer).filter(({ id }) => !detached(id) && !ports.some((now) => now.id === id));
    const lastOf = (port) => ({ id: port.id, last: cloud.nova.eventNamesFor(port).at(-1) });
    expect(deleted.map(lastOf).filter(({ last }) => last !== 'network-vif-deleted')).toEqual([]);
  }, PATIENCE);
}

/** What all those changes left is what the translator writes when it starts from nothing. */
export async function expectRebuildToChangeNothing(cloud: TestCloud): Promise<void> {
  // Ports go down and up with their rows, which would raise their revisions.
  await cloud.service('port-status').whileStopped(async () => {
    await expectNorthboundToMatchSql(cloud);
    const grown = await contentOf(cloud);
    await loseNorthbound(cloud);
    await expectNorthboundToMatchSql(cloud);
    await eventually(async () => expectSameContent(await contentOf(cloud), grown), PATIENCE);
  });
}
