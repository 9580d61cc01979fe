import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { freshFolder, ROOT } from '@deuteron/testing';
import { promtool, RULE_FILE, RULES } from './prometheus.ts';

const LEADERS = Object.fromEntries(
  ['ovn-translator', 'port-status', 'agent-liveness'].map((name) => [`deuteron_leader{service="${name}"}`, '1x20']),
);
/** A translator that is active, and one that stands by with the counts of its last term. */
const translators = (metric: string, values: string, labels = '') => ({
  [`${metric}{instance="a"${labels}}`]: values,
  [`${metric}{instance="b"${labels}}`]: '9x200',
  'deuteron_leader{instance="a"}': '1x200',
  'deuteron_leader{instance="b"}': '0x200',
});

/** Series have a sample a minute, in promtool's notation. An alert is `quiet` at some minutes, and `fires` at another. */
const STORIES = [
  {
    alert: 'DeuteronApiDown',
    series: {
      'up{job="deuteron",service="api-gateway",instance="a"}': '0x20',
      'up{job="deuteron",service="api-gateway",instance="b"}': '1x9 0x10',
    },
    quiet: [9, 11],
    fires: 12,
    summary: 'No API gateway is running.',
  },
  {
    alert: 'DeuteronServiceDown',
    series: { 'up{job="deuteron",service="vpnaas",instance="a"}': '1 0 0 1 0x10', 'up{job="other"}': '0x20' },
    quiet: [2, 8],
    fires: 9,
    labels: { job: 'deuteron', service: 'vpnaas', instance: 'a' },
    summary: 'vpnaas at a does not answer.',
  },
  {
    alert: 'DeuteronServiceRestarting',
    series: { 'process_start_time_seconds{job="deuteron",service="vpnaas",instance="a"}': '1 2 2 3 3 4x30' },
    quiet: [4, 30],
    fires: 5,
    labels: { job: 'deuteron', service: 'vpnaas', instance: 'a' },
    summary: 'vpnaas at a restarted 3 times in 15 minutes.',
  },
  {
    alert: 'DeuteronNoLeader',
    series: {
      ...LEADERS,
      'deuteron_leader{service="maintenance",instance="a"}': '1 0x20',
      'deuteron_leader{service="maintenance",instance="b"}': '0 0 1x7 0x10',
    },
    quiet: [1, 9],
    fires: 12,
    labels: { service: 'maintenance' },
    summary: 'No copy of maintenance is active.',
  },
  {
    alert: 'DeuteronNoLeader',
    series: {
      ...LEADERS,
      'deuteron_leader{service="maintenance",lock="notifications"}': '1x20',
      'deuteron_leader{service="maintenance",lock="ovn_db_inconsistencies_periodics"}': '1 0x20',
    },
    quiet: [1],
    fires: 4,
    labels: { service: 'maintenance' },
    summary: 'No copy of maintenance is active.',
  },
  {
    alert: 'DeuteronNoLeader',
    series: { ...LEADERS, 'deuteron_leader{service="maintenance"}': '1x4 stale' },
    quiet: [4],
    fires: 7,
    labels: { service: 'maintenance' },
    summary: 'No copy of maintenance is active.',
  },
  {
    // The translator is missed only once some service uses OVN.
    alert: 'DeuteronNoLeader',
    series: {
      ...LEADERS,
      'deuteron_leader{service="maintenance"}': '1x20',
      'deuteron_leader{service="ovn-translator"}': '1 stale',
      'deuteron_dependency_up{service="port-status",dependency="ovn-northbound"}': '_x10 1x10',
    },
    quiet: [9],
    fires: 13,
    labels: { service: 'ovn-translator' },
    summary: 'No copy of ovn-translator is active.',
  },
  {
    alert: 'DeuteronDependencyDown',
    series: {
      'deuteron_dependency_up{service="vpnaas",dependency="mariadb"}': '1 0 1 0x10',
      'deuteron_dependency_up{service="vpnaas",dependency="rabbitmq"}': '1x20',
    },
    quiet: [1, 4],
    fires: 5,
    labels: { service: 'vpnaas', dependency: 'mariadb' },
    summary: 'vpnaas cannot use mariadb (copies: 1).',
  },
  {
    alert: 'DeuteronBreakerTripping',
    series: { 'deuteron_breaker_trips_total{service="api-gateway",dependency="keystone"}': '0 1x10 2+5x10' },
    quiet: [3, 7, 11],
    fires: 18,
    labels: { service: 'api-gateway', dependency: 'keystone' },
    summary: 'api-gateway keeps pausing its calls to keystone.',
  },
  {
    alert: 'DeuteronTaskFailing',
    series: {
      'deuteron_task_runs_total{service="maintenance",task="relay designate",outcome="failure"}': '0+5x60',
      'deuteron_task_runs_total{service="maintenance",task="relay designate",outcome="success"}': '0+1x20 20x40',
    },
    quiet: [20],
    fires: 45,
    labels: { service: 'maintenance', task: 'relay designate' },
    summary: 'The task "relay designate" of maintenance keeps failing.',
  },
  {
    alert: 'DeuteronApiErrors',
    series: {
      'deuteron_api_request_duration_seconds_count{status="404"}': '0+300x60',
      'deuteron_api_request_duration_seconds_count{status="503"}': '0+3x20 160+100x40',
    },
    quiet: [20],
    fires: 40,
    summary: '25% of API requests fail.',
  },
  {
    alert: 'DeuteronApiSlow',
    series: {
      'deuteron_api_request_duration_seconds_bucket{le="1"}': '0+95x20 1950+50x40',
      'deuteron_api_request_duration_seconds_bucket{le="5"}': '0+100x60',
      'deuteron_api_request_duration_seconds_bucket{le="+Inf"}': '0+100x60',
    },
    quiet: [20],
    fires: 45,
    summary: 'A tenth of API requests take over a second.',
  },
  {
    alert: 'DeuteronOutboxStuck',
    series: { 'deuteron_outbox_oldest_age_seconds{destination="ovn"}': '0+60x10' },
    quiet: [1, 2],
    fires: 3,
    labels: { destination: 'ovn', severity: 'critical' },
    summary: 'A commit has waited 3m 0s for ovn.',
  },
  {
    alert: 'DeuteronOutboxStuck',
    series: { 'deuteron_outbox_oldest_age_seconds{destination="stock-agents"}': '0+60x10' },
    quiet: [1, 2],
    fires: 3,
    labels: { destination: 'stock-agents', severity: 'critical' },
    summary: 'A commit has waited 3m 0s for stock-agents.',
  },
  {
    alert: 'DeuteronOutboxStuck',
    series: {
      'deuteron_outbox_oldest_age_seconds{destination="designate"}': '0+60x20',
      'deuteron_outbox_oldest_age_seconds{destination="placement-refused"}': '900x20',
    },
    quiet: [10],
    fires: 12,
    labels: { destination: 'designate', severity: 'warning' },
    summary: 'A commit has waited 12m 0s for designate.',
  },
  {
    alert: 'DeuteronItemsSetAside',
    series: { 'deuteron_set_aside_items{destination="nova"}': '0 1 0 3x10' },
    quiet: [1, 4],
    fires: 6,
    labels: { destination: 'nova', severity: 'critical' },
    summary: '3 items for nova keep failing and are set aside.',
  },
  {
    alert: 'DeuteronItemsSetAside',
    series: { 'deuteron_set_aside_items{destination="designate"}': '2x20' },
    quiet: [9],
    fires: 11,
    labels: { destination: 'designate', severity: 'warning' },
    summary: '2 items for designate keep failing and are set aside.',
  },
  {
    alert: 'DeuteronNovaEventsSlow',
    series: {
      'deuteron_port_up_to_nova_seconds_bucket{le="10"}': '0+10x20 200x40',
      'deuteron_port_up_to_nova_seconds_bucket{le="60"}': '0+10x60',
      'deuteron_port_up_to_nova_seconds_bucket{le="+Inf"}': '0+10x60',
    },
    quiet: [20],
    fires: 35,
    summary: 'A tenth of boots wait over 10 seconds to hear that their port is up.',
  },
  {
    alert: 'DeuteronNovaEventsRefused',
    series: {
      'deuteron_nova_events_total{event="network-vif-plugged",outcome="refused"}': '0x4 1x30',
      'deuteron_nova_events_total{event="network-vif-deleted",outcome="unknown_server"}': '0+1x35',
    },
    quiet: [4, 25],
    fires: 5,
    summary: 'Nova refused an event that a boot waits for.',
  },
  {
    alert: 'DeuteronKeysFailing',
    series: translators('deuteron_translator_failing_keys', '0x14 2x20'),
    quiet: [14, 24],
    fires: 25,
    summary: '2 objects cannot be written to Northbound.',
  },
  {
    alert: 'DeuteronDriftRecurring',
    series: { 'deuteron_translator_repairs_total{kind="port",cause="drift"}': '0 500x69 501+1x70' },
    quiet: [10, 70],
    fires: 135,
    summary: 'Northbound has needed repairs again and again for an hour.',
  },
  {
    alert: 'DeuteronDriftUnrepaired',
    series: translators('deuteron_translator_unrepaired_keys', '0x9 3x130', ',reason="orphan"'),
    quiet: [125],
    fires: 130,
    labels: { reason: 'orphan' },
    summary: '3 objects in Northbound wait for an operator (orphan).',
  },
  {
    alert: 'DeuteronAgentsDead',
    series: {
      'deuteron_agents{agent_type="VPN Agent",state="dead"}': '0 1 1 0 2x10',
      'deuteron_agents{agent_type="DHCP agent",state="disabled"}': '1x20',
    },
    quiet: [2, 8],
    fires: 9,
    labels: { agent_type: 'VPN Agent' },
    summary: '2 dead: VPN Agent.',
  },
  {
    alert: 'DeuteronBindingsFailing',
    series: {
      'deuteron_failed_bindings{instance="a"}': '7x4 stale',
      'deuteron_failed_bindings{instance="b"}': '_x5 7x4 9x40',
    },
    quiet: [9, 45],
    fires: 10,
    summary: '2 more ports have failed to bind in the last 30 minutes.',
  },
  {
    alert: 'DeuteronGatewaysUnhosted',
    series: translators('deuteron_unhosted_gateways', '0x9 4x10'),
    quiet: [9, 14],
    fires: 15,
    summary: '4 routers have no chassis for their gateway.',
  },
  {
    alert: 'DeuteronRoutersInTrouble',
    series: { 'deuteron_l3_agent_routers_in_trouble{trouble="no_active_host"}': '0 2 0 2x10' },
    quiet: [2, 7],
    fires: 8,
    labels: { trouble: 'no_active_host' },
    summary: '2 routers do not run on exactly one L3 agent (no_active_host).',
  },
  {
    alert: 'DeuteronAddressesLow',
    series: {
      'deuteron_addresses{network_id="1",network="public",state="free"}': '20x19 10x20',
      'deuteron_addresses{network_id="1",network="public",state="used"}': '180x19 190x20',
      'deuteron_addresses{network_id="1",network="public",state="used",instance="b"}': '180x19 190x20',
    },
    quiet: [19],
    fires: 35,
    labels: { network_id: '1', network: 'public' },
    summary: 'Network public has 5% of its addresses left.',
  },
  {
    alert: 'DeuteronSegmentIdsLow',
    series: {
      'deuteron_segment_ids{network_type="vlan",physical_network="public",state="free"}': '50x19 0x20',
      'deuteron_segment_ids{network_type="vlan",physical_network="public",state="used"}': '50x19 100x20',
    },
    quiet: [19],
    fires: 35,
    labels: { network_type: 'vlan', physical_network: 'public' },
    summary: '0% of the vlan ids are left.',
  },
  {
    alert: 'DeuteronVpnRoutersInTrouble',
    series: { 'deuteron_vpn_routers_in_trouble{trouble="dead_agent"}': '0 2 0 2x15' },
    quiet: [12],
    fires: 13,
    labels: { trouble: 'dead_agent' },
    summary: 'The VPNs of 2 routers do not run (dead_agent).',
  },
  {
    // Half are deleted at minute 10, which is no news. The rest go down at minute 20.
    alert: 'DeuteronTunnelsDropped',
    series: {
      'deuteron_vpn_connections{status="ACTIVE"}': '10x9 5x9 0x20',
      'deuteron_vpn_connections{status="DOWN"}': '4x19 9x20',
    },
    quiet: [9, 19],
    fires: 25,
    summary: 'Half of the tunnels that were up within the last hour are down.',
  },
];

function promtoolTest({ alert, series, quiet, fires, labels = {}, summary }) {
  const rule = RULES.find((each) => each.alert === alert);
  const exp_labels = { ...rule.labels, ...labels };
  const exp_annotations = { summary, runbook: `docs/runbooks.md#${alert.toLowerCase()}` };
  const at = (minute: number, exp_alerts: object[]) => ({ alertname: alert, eval_time: `${minute}m`, exp_alerts });
  return {
    name: alert,
    interval: '1m',
    input_series: Object.entries(series).map(([series, values]) => ({ series, values })),
    alert_rule_test: [...quiet.map((minute) => at(minute, [])), at(fires, [{ exp_labels, exp_annotations }])],
  };
}

it('fires each alert in its trouble, and not before or beside it', async () => {
  const tests = JSON.stringify({ rule_files: [RULE_FILE], tests: STORIES.map(promtoolTest) });
  const { path } = await freshFolder({ 'tests.yaml': tests });

  expect(await promtool(['test', 'rules', join(path, 'tests.yaml')])).toContain('SUCCESS');
});

it('has a story and a runbook for each alert', () => {
  const namesOf = (list) => [...new Set(list.map(({ alert }) => alert))];
  const runbooks = readFileSync(join(ROOT, 'docs/runbooks.md'), 'utf8').match(/(?<=^### )\w+/gm);

  expect(namesOf(STORIES)).toEqual(namesOf(RULES));
  expect([...runbooks]).toEqual(namesOf(RULES));
});
