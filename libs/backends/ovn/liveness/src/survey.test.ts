import * as fc from 'fast-check';
import { survey } from './survey.js';

const START = Date.parse('2026-03-04T05:06:00Z');
const DOWN_TIME_MS = 75_000;

const chassis = (other_config = {}, hostname = 'compute1') => ({ _uuid: 'c', name: 'c1', hostname, other_config });
const row = (nb_cfg: number, external_ids = {}, nb_cfg_timestamp = START) => ({
  _uuid: 'p',
  name: 'c1',
  nb_cfg,
  nb_cfg_timestamp,
  external_ids,
});

/** Surveys in turn, each from what the one before stored. A step is [seconds, ping, private rows, chassis]. */
function play(...steps) {
  return steps.reduce(
    ({ agents }, [seconds, ping, privates, rows = [chassis()]]) =>
      survey({ nowMs: START + seconds * 1000, downTimeMs: DOWN_TIME_MS, ping, privates, chassis: rows }, agents),
    { agents: [] },
  );
}
const verdicts = ({ agents }) => Object.fromEntries(agents.map(({ id, alive }) => [id, alive]));

it.each([
  ['it answered the last ping, however long ago', [9999, 5], true],
  ['only the newest ping is open', [9999, 6], true],
  ['a burst of pings is open, but it answered lately', [74, 50], true],
  ['two pings are open, and the down time has passed', [75, 7], false],
  ['it never saw Northbound start counting afresh', [75, 2], false],
])('judges a controller when %s', (_case, [seconds, ping], alive) => {
  expect(verdicts(play([0, 5, [row(5)]], [seconds, ping, [row(5)]]))).toEqual({ c1: alive });
});

it('finds a chassis dead at first sight if it fell silent long ago', () => {
  expect(play([3600, 100, [row(5)]]).chassis).toMatchObject([{ hostname: 'compute1', alive: false }]);
});

it("times answers by our clock, not by a chassis's that is a day ahead", () => {
  const ahead = (answer: number) => [row(answer, {}, START + 86_400_000)];

  expect(play([0, 5, ahead(5)], [10, 6, ahead(6)], [90, 8, ahead(6)]).agents).toMatchObject([
    { alive: false, heartbeat_timestamp: '2026-03-04 05:06:10' },
  ]);
});

it('counts a VPN agent alive that has registered but not answered yet', () => {
  expect(verdicts(play([3600, 100, [row(100, { 'neutron:ovn-vpnagent-id': 'vpn' })]]))).toEqual({
    c1: true,
    vpn: true,
  });
});

it('counts an agent dead with its controller, since its chassis then does nothing', () => {
  const metadata = { 'neutron:ovn-metadata-id': 'md', 'neutron:ovn-metadata-sb-cfg': '100' };

  expect(verdicts(play([3600, 100, [row(5, metadata)]]))).toEqual({ c1: false, md: false });
});

it("shows Neutron's OVN agent in place of a metadata agent that it replaced", () => {
  const both = { 'neutron:ovn-metadata-id': 'md', 'neutron:ovn-neutron-agent-id': 'ovn' };

  expect(verdicts(play([0, 5, [row(5, both)]]))).toEqual({ c1: true, ovn: true });
});

it.each([
  ['both its rows', []],
  ['its Chassis row', [row(5)]],
])('keeps the agent, dead, of a chassis that lost %s', (_case, privates) => {
  const gateway = chassis({ 'ovn-cms-options': 'enable-chassis-as-gw' });

  expect(play([0, 5, [row(5)], [gateway]], [1, 5, privates, []])).toMatchObject({
    chassis: [],
    agents: [{ host: 'compute1', agent_type: 'OVN Controller Gateway agent', alive: false }],
  });
});

it("reads a chassis's settings as operators write them", () => {
  const settings = {
    'ovn-cms-options': 'availability-zones=east: west:east, enable-chassis-as-gw ,card-serial-number=AB=1,',
    'ovn-bridge-mappings': 'public:br-ex, storage : br-st,broken,',
    'datapath-type': 'netdev',
    'iface-types': 'geneve,dpdkvhostuser',
  };

  expect(play([0, 5, [row(5, { 'neutron:ovn-bridge': 'br-dpu' })], [chassis(settings)]]).chassis).toMatchObject([
    {
      is_gateway: true,
      zones: '["east","west"]',
      card_serial_number: 'AB=1',
      physical_networks: '["public","storage"]',
      datapath_type: 'netdev',
      iface_types: '["geneve","dpdkvhostuser"]',
      bridge_name: 'br-dpu',
    },
  ]);
});

it('fits whatever a node writes into its columns, and changes nothing the second time', async () => {
  const text = fc.string({ unit: 'binary', maxLength: 300, size: 'max' });
  const mapOf = (...keys: string[]) => fc.dictionary(fc.constantFrom(...keys), text);
  const externalIds = mapOf('neutron:description', 'neutron:ovn-metadata-id', 'neutron:ovn-metadata-sb-cfg');
  const otherConfig = mapOf('ovn-cms-options', 'ovn-bridge-mappings', 'datapath-type');

  await fc.assert(
    fc.property(externalIds, otherConfig, text, fc.maxSafeInteger(), (ids, config, hostname, timestamp) => {
      const step = [0, 5, [row(5, ids, timestamp)], [chassis(config, hostname)]];
      const first = play(step);

      expect(play(step, step)).toEqual(first);
      for (const { id, host, description, acknowledged } of first.agents) {
        expect(Math.max(...[id, host, description].map((value) => [...value].length))).toBeLessThanOrEqual(255);
        expect(Number.isSafeInteger(acknowledged)).toBe(true);
      }
    }),
    { seed: 1 },
  );
});
