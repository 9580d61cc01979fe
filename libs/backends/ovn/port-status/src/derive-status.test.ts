import * as fc from 'fast-check';
import { deriveStatus } from './derive-status.js';

const SERVER = '5f0c1d4e-0000-4000-8000-000000000001';
const PLUGGED = 'network-vif-plugged';
const UNPLUGGED = 'network-vif-unplugged';
const chassis = (hostname, flowsInstalled = true) => ({ name: `id-of-${hostname}`, hostname, flowsInstalled });
const lastEvent = (host, destination = null) => ({ server_uuid: SERVER, host, destination });
const toB = { host: 'b', claimsEarly: true };

const port = (facts) => ({
  ...{ id: 'port', status: 'DOWN', admin_state_up: true, device_id: SERVER, device_owner: 'compute:nova', blocks: [] },
  ...{ host: 'a', vif_type: 'ovs', vnic_type: 'normal', onOvn: true, parentHostname: '', ...facts },
});
const running = (facts = {}) => port({ status: 'ACTIVE', lastEvent: lastEvent('a'), ...facts });
const down = (seen = {}) => ({
  up: false,
  wasDown: false,
  shared: 'additional' in seen,
  virtual: false,
  additional: [],
  ...seen,
});
const upOn = (host, seen = {}) => down({ up: true, chassis: chassis(host), ...seen });

describe('the derived status of a port', () => {
  it("takes from a virtual port the host that an older Neutron gave it, which is its parent's", () => {
    expect(deriveStatus(port({ vif_type: 'unbound' }), upOn('b', { virtual: true }))).toMatchObject({
      host: '',
      parentHostname: 'b',
    });
  });

  it.each([
    ['comes up', port({}), upOn('a'), 'ACTIVE', PLUGGED],
    ['is bound by its chassis id', port({ host: 'id-of-a' }), upOn('a'), 'ACTIVE', PLUGGED],
    ['goes down', running(), down(), 'DOWN', UNPLUGGED],
    ['is disabled', running({ admin_state_up: false }), upOn('a'), 'DOWN', UNPLUGGED],
    ['is unplugged and plugged in one breath', running(), upOn('a', { wasDown: true }), 'ACTIVE', PLUGGED],
    ['is up without a binding', port({ vif_type: 'unbound' }), upOn('a'), 'DOWN', undefined],
    ['is up and waits for DHCP', port({ blocks: ['DHCP'] }), upOn('a'), 'DOWN', undefined],
    ['is up before Southbound shows a chassis', port({}), down({ up: true }), 'DOWN', undefined],
    ['was ACTIVE under Neutron', running({ lastEvent: undefined }), upOn('a'), 'ACTIVE', undefined],
    ['went down after Neutron stopped', running({ lastEvent: undefined }), down(), 'DOWN', UNPLUGGED],
    ['is bound again on the same host', running({ status: 'DOWN' }), upOn('a'), 'ACTIVE', undefined],
    [
      'is evacuated from a host that still holds it',
      running({ status: 'DOWN', host: 'b' }),
      upOn('a'),
      'DOWN',
      UNPLUGGED,
    ],
    ['starts to migrate', running({ migration: toB }), upOn('a'), 'ACTIVE', undefined],
    [
      'is claimed by its destination',
      running({ migration: toB }),
      upOn('a', { additional: [chassis('b', false)] }),
      'ACTIVE',
      undefined,
    ],
    [
      'has flows on its destination',
      running({ migration: toB }),
      upOn('a', { additional: [chassis('b')] }),
      'ACTIVE',
      PLUGGED,
    ],
    [
      'migrates where no device comes early',
      running({ migration: { host: 'b', claimsEarly: false } }),
      upOn('a'),
      'ACTIVE',
      PLUGGED,
    ],
    [
      'leaves its source before the activation',
      running({ migration: toB }),
      down({ additional: [chassis('b')] }),
      'ACTIVE',
      undefined,
    ],
    [
      'arrives on its destination',
      running({ host: 'b', lastEvent: lastEvent('a', 'b') }),
      upOn('b'),
      'ACTIVE',
      PLUGGED,
    ],
    [
      'has its migration aborted',
      running({ status: 'DOWN', lastEvent: lastEvent('a', 'b') }),
      upOn('a'),
      'ACTIVE',
      undefined,
    ],
    [
      'blinks as its destination lets go',
      running(),
      down({ chassis: chassis('a'), shared: true }),
      'ACTIVE',
      undefined,
    ],
    ['has blinked', running(), upOn('a', { wasDown: true, shared: true }), 'ACTIVE', undefined],
    ['is a subport', port({ host: '', device_owner: 'trunk:subport' }), upOn('a'), 'ACTIVE', undefined],
    ['belongs to no real server', port({ device_id: 'server-1' }), upOn('a'), 'ACTIVE', undefined],
    [
      'is wired by an SR-IOV agent',
      running({ vif_type: 'hw_veb', onOvn: false, lastEvent: undefined }),
      down(),
      'ACTIVE',
      undefined,
    ],
    [
      'is a router interface',
      port({ device_owner: 'network:router_interface', vif_type: 'unbound' }),
      down({ up: true }),
      'ACTIVE',
      undefined,
    ],
    [
      'is a floating IP',
      port({ status: 'N/A', device_owner: 'network:floatingip', vif_type: 'unbound' }),
      down(),
      'N/A',
      undefined,
    ],
  ])('that %s', (_story, facts, seen, status, event) => {
    const derived = deriveStatus(facts, seen);
    expect([derived.status, derived.event?.name]).toEqual([status, event]);
  });

  it('follows the host of a gateway, and keeps the last one while there is none', () => {
    const gateway = port({ device_owner: 'network:router_gateway' });
    expect(deriveStatus(gateway, down({ gateway: chassis('b') }))).toMatchObject({ status: 'ACTIVE', host: 'b' });
    expect(deriveStatus({ ...gateway, status: 'ACTIVE' }, down({ up: true }))).toMatchObject({
      status: 'DOWN',
      host: 'a',
    });
  });

  it('changes nothing when it is given a second time', async () => {
    const host = fc.constantFrom('a', 'b');
    const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
    const ports = fc.record({
      status: fc.constantFrom('ACTIVE', 'DOWN', 'BUILD'),
      admin_state_up: fc.boolean(),
      blocks: fc.subarray(['L2', 'DHCP']),
      host,
      device_owner: fc.constantFrom('compute:nova', '', 'network:router_gateway'),
      onOvn: fc.constantFrom(true, true, false),
      vif_type: fc.constantFrom('ovs', 'ovs', 'unbound', 'hw_veb'),
      migration: maybe(fc.record({ host, claimsEarly: fc.boolean() })),
      lastEvent: maybe(fc.tuple(host, fc.option(host)).map(([on, to]) => lastEvent(on, to))),
    });
    const holder = fc.tuple(host, fc.boolean()).map(([name, flows]) => chassis(name, flows));
    const observations = fc.record({
      up: fc.boolean(),
      wasDown: fc.boolean(),
      shared: fc.boolean(),
      virtual: fc.boolean(),
      chassis: maybe(holder),
      gateway: maybe(holder),
      additional: fc.array(holder, { maxLength: 1 }),
    });

    await fc.assert(
      fc.property(ports, observations, (facts, seen) => {
        const { status, host, parentHostname, blocks, lastEvent } = deriveStatus(port(facts), seen);
        const stored = { status, host, parentHostname, blocks, lastEvent };
        const again = deriveStatus(port({ ...facts, ...stored }), { ...seen, wasDown: false });
        expect(again).toMatchObject(stored);
        expect(again.event).toBeUndefined();
      }),
      { seed: 13, numRuns: 2000 },
    );
  });
});
