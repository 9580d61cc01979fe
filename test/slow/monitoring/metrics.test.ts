import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, freshFolder, ROOT, startCloud } from '@deuteron/testing';
import { routedProject } from '../../support/routers.ts';
import { standInAgent } from '../../support/stand-ins/vpn-agent.ts';
import { DASHBOARD, promtool, RULES, startPrometheus } from './prometheus.ts';

const { path: targets_dir } = await freshFolder();
// It comes first, since it takes up new targets only every five seconds.
const prometheus = await startPrometheus(targets_dir);
const cloud = await startCloud({
  chassis: ['compute1'],
  config: {
    DEFAULT: { agent_down_time: 3600 },
    deuteron: { targets_dir, census_interval: 0.25, vpn_check_interval: 0.5 },
    ml2_type_vxlan: { vni_ranges: '1:100,51:150' },
  },
});
const admin = cloud.admin();
const { network: outside } = await cloud.externalNetwork();
const vpnAgent = await standInAgent(cloud, 'compute1');

async function valueOf(query: string) {
  const samples = await prometheus.query(query);
  return samples.length === 1 ? samples[0].value : samples;
}
const becomes = (query: string, value: number) =>
  eventually(async () => expect({ [query]: await valueOf(query) }).toEqual({ [query]: value }));
const holds = (condition: string) => becomes(`count(${condition})`, 1);

async function bootServer() {
  const alice = cloud.member('alice');
  return cloud.boot(await alice.portOn((await alice.networkWithSubnet()).network));
}

it('counts the addresses and segment ids that all projects share', async () => {
  const pools = [
    { start: '192.0.2.10', end: '192.0.2.19' },
    { start: '192.0.2.100', end: '192.0.2.104' },
  ];
  const name = 'say "hi"\\\nand bye';
  const subnet = { cidr: '192.0.2.0/24', allocation_pools: pools, enable_dhcp: false };
  const vlan = { 'provider:network_type': 'vlan', 'provider:physical_network': 'foo' };
  const shared = await admin.networkWithSubnet(subnet, { name, shared: true, ...vlan });
  for (const ip_address of ['192.0.2.10', '192.0.2.104', '192.0.2.2'])
    await admin.portOn(shared.network, { fixed_ips: [{ ip_address }] });
  await admin.networks.create({ ...vlan, 'provider:segmentation_id': 500 });
  await cloud.member('bob').networkWithSubnet();
  const range = { network_type: 'vxlan', minimum: 141, maximum: 160, shared: false, project_id: admin.projectId };
  await admin.collection('network_segment_ranges').create(range);

  await becomes(`deuteron_addresses{network=${JSON.stringify(name)}, state="used"}`, 2);
  await becomes(`deuteron_addresses{network_id="${shared.network.id}", state="free"}`, 13);
  await becomes('deuteron_segment_ids{physical_network="foo", state="free"}', 9);
  await becomes('deuteron_segment_ids{network_type="geneve", state="used"}', 1);
  await becomes('deuteron_segment_ids{network_type="vxlan", state="free"}', 140);
  await becomes('count(deuteron_addresses{state="free"})', 2);

  const [segment] = await admin.segments.list({ network_id: shared.network.id });
  await admin.subnets.update(shared.subnet, { segment_id: segment.id });
  await becomes(`deuteron_addresses{segment_id="${segment.id}", state="free"}`, 13);
});

it('times a boot until Nova has answered, and counts its requests by route', async () => {
  await cloud.nova.whilePaused(async () => {
    await bootServer();
    await holds('deuteron_outbox_oldest_age_seconds{destination="nova"} > 1');
  });

  await becomes('deuteron_port_up_to_nova_seconds_count', 1);
  await becomes('deuteron_port_up_to_nova_seconds_bucket{le="1"}', 0);
  await becomes('deuteron_outbox_rows{destination="nova"}', 0);
  await becomes('deuteron_api_request_duration_seconds_count{method="PUT", route="ports/:id", status="200"}', 1);
});

it('counts failed bindings, unhosted gateways, tunnels and dead agents', async () => {
  const { alice, router, subnet, portAt } = await routedProject(cloud, outside);
  await cloud.bind(await portAt('10.0.0.9'), 'nowhere');
  const unreached = await cloud.externalNetwork({}, { 'provider:physical_network': 'foo' });
  await alice.routers.create({ external_gateway_info: { network_id: unreached.network.id } });
  await vpnAgent.register();
  const connection = await alice.siteConnections.create({
    vpnservice_id: (await alice.vpnServices.create({ router_id: router.id, subnet_id: subnet.id })).id,
    ikepolicy_id: (await alice.ikePolicies.create()).id,
    ipsecpolicy_id: (await alice.ipsecPolicies.create()).id,
    peer_address: '192.0.2.7',
    peer_id: '192.0.2.7',
    peer_cidrs: ['172.16.0.0/24'],
    psk: 'correct horse',
  });
  await vpnAgent.report(connection, 'ACTIVE');
  await vpnAgent.die();

  await becomes('deuteron_failed_bindings', 1);
  await becomes('deuteron_unhosted_gateways', 1);
  await becomes('deuteron_vpn_connections{status="ACTIVE"}', 1);
  await becomes('deuteron_agents{agent_type="VPN Agent", state="dead"}', 1);
  await becomes('deuteron_agents{agent_type="OVN Controller Gateway agent", state="alive"}', 1);
  await holds('ALERTS{alertname="DeuteronAgentsDead", agent_type="VPN Agent"}');
});

it('counts drift that it repairs', async () => {
  const network = await admin.networks.create();
  await cloud.nbctl('set', 'Logical_Switch', `neutron-${network.id}`, 'external_ids:"neutron:mtu"=9');

  await becomes('deuteron_translator_repairs_total{kind="network", cause="drift"}', 1);
});

it('shows an outage of Northbound while no copy leads, and then how long its commits waited', async () => {
  const networks = await admin.networks.createMany([{}, {}, {}]);
  await cloud.settled();
  const gateway = await cloud.addService('api-gateway', { deuteron: { ovn_timeout: 0.2, targets_dir: '' } });
  const late = (await cloud.service('ovn-translator').metric('deuteron_outbox_delay_seconds_sum')) + 3;

  await cloud.servers.northbound.whileStopped(async () => {
    for (const network of networks)
      await expect(admin.via(gateway).networks.update(network, { mtu: 1300 })).rejects.toHaveStatus(503);
    expect(await gateway.metric('deuteron_breaker_trips_total', { dependency: 'ovn-translator' })).toBe(1);
    await becomes('deuteron_outbox_rows{destination="ovn"}', 3);
    await holds('deuteron_outbox_oldest_age_seconds{destination="ovn"} > 2');
    await holds('ALERTS{alertname="DeuteronNoLeader", service="ovn-translator"}');
    await holds('ALERTS{alertname="DeuteronDependencyDown", service="port-status", dependency="ovn-northbound"}');
  });

  await becomes('deuteron_outbox_rows{destination="ovn"}', 0);
  await holds(`deuteron_outbox_delay_seconds_sum{destination="ovn"} > ${late}`);
  // Four locks in OVN, and the leases of Nova, notifications, the census, Placement, segments and VPN agents.
  await becomes('sum(deuteron_leader)', 10);
  await eventually(async () => expect(await gateway.metric('deuteron_breaker_open')).toBe(0));
  await gateway.stop();
});

describe('after all that', () => {
  beforeAll(async () => {
    await cloud.keystone.whileFailing(500, () => expect(cloud.member().networks.list()).rejects.toHaveStatus(503));
    await bootServer();
  });

  it('has a number for each query of the dashboard, with the labels that its legend names', async () => {
    const targets = DASHBOARD.panels.flatMap(({ targets = [] }) => targets);
    expect(targets.length).toBeGreaterThan(30);

    for (const { expr, legendFormat = '' } of targets) {
      const named = legendFormat.match(/(?<=\{\{)\w+/g) ?? [];
      await eventually(async () => {
        const samples = await prometheus.query(expr.replaceAll('$__rate_interval', '10m'));
        const shown = samples.filter(({ labels, value }) => isFinite(value) && named.every((name) => name in labels));
        if (shown.length === 0) throw new Error(`${expr} gives ${JSON.stringify(samples)}`);
      });
    }
  });

  it('has series for each selector of the alerts, with the labels that they group by', async () => {
    for (const { alert, expr, annotations } of RULES) {
      const labels = new Set();
      for (const selector of expr.match(/\b(up|(deuteron|process)_\w+)\b(\{.*?\})?/g)) {
        const series = await prometheus.get('series', { 'match[]': selector });
        if (series.length === 0) throw new Error(`Nothing matches ${selector} of ${alert}`);
        for (const name of series.flatMap(Object.keys)) labels.add(name);
      }
      const used = [
        ...(expr.match(/(?<=\b(by|on) \()[^)]+/g) ?? []).flatMap((list) => list.split(', ')),
        ...(annotations.summary.match(/(?<=\$labels\.)\w+/g) ?? []),
      ];
      expect({ alert, missing: used.filter((name) => !labels.has(name)) }).toEqual({ alert, missing: [] });
    }
    const { groups } = await prometheus.get('rules');
    expect(groups.flatMap(({ rules }) => rules.map(({ health }) => health))).toEqual(RULES.map(() => 'ok'));
  });

  it('has names that pass promtool, and no label that grows with the cloud or hides one of the target', async () => {
    for (const { healthUrl } of cloud.services.filter(({ state }) => state === 'running')) {
      const lines = (await (await fetch(`${healthUrl}/metrics`)).text()).match(/^(# \w+ )?deuteron_.*\n/gm);
      await promtool(['check', 'metrics'], { input: lines.join('') });
      const ids = /^(?!deuteron_addresses).*([0-9a-f]{8}-[0-9a-f]{4}|[0-9a-f]{32}|[{,](service|job|instance)=)/;
      expect(lines.filter((line) => ids.test(line))).toHaveLength(0);
    }
  });
});

it('leaves the counts in SQL to the active copy of maintenance', async () => {
  const standby = await cloud.addService('maintenance', { deuteron: { targets_dir: '' } });
  const scrape = async () => (await fetch(`${standby.healthUrl}/metrics`)).text();
  await eventually(async () => expect(await scrape()).not.toMatch(/^deuteron_(failed_bindings|outbox_rows)/m));

  await cloud.service('maintenance').stop();

  await eventually(async () => expect(await standby.metric('deuteron_failed_bindings')).toBe(1));
});

it('lists every metric in the manual, with its labels', () => {
  const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
  const sources = globSync('{apps,libs}/**/*.ts', { cwd: ROOT }).map(read).join();
  const declared = sources.matchAll(
    /new (?:Counter|Gauge|Histogram)\(\{\s+name: '(\w+)',\s+help:\s+.*(?:\s+labelNames: \[(.*)\])?/g,
  );
  const listed = read('docs/monitoring.md').matchAll(/^\| `(deuteron_\w+)` +\|(.*?)\|/gm);
  const lines = (matches) =>
    Array.from(matches, ([, name, labels = '']) => `${name} ${labels.match(/\w+/g) ?? ''}`).sort();

  expect(lines(listed)).toEqual(lines(declared));
});
