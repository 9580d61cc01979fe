// One release's life on a real API server, with the real services in its pods. Each test goes on from the last.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { eventually, freshDatabase, freshFolder, startAll, startCloud } from '@deuteron/testing';
import { Agent, request } from 'undici';
import { parse } from 'yaml';
import { merge } from '../../../tools/cloud/settings.ts';
import { User } from '../../support/user.ts';
import { CHART, Cluster, selfSigned } from './cluster.ts';
import { Kubelet } from './kubelet.ts';
import { installPackage } from './package.ts';

const NODE = 'node1.example.test';
const cluster = new Cluster();
let cloud, database, kubelet, values, foreign;

const portOf = (url: string) => ({ default: Number(/:(\d+)(\/|$)/.exec(url)[1]) });
const gateway = () => kubelet.backendOf('neutron-server');
const workloads = async () => [...(await cluster.list('deployments')), ...(await cluster.list('daemonsets'))];
const templates = async () => new Map((await workloads()).map(({ metadata, spec }) => [metadata.name, spec.template]));

async function signIn(name: string, ...roles: string[]) {
  const account = { name, roles, userId: name, projectId: crypto.randomUUID().replaceAll('-', '') };
  return new User(`http://${(await gateway()).address}:9696`, { ...account, token: cloud.keystone.issue(account) });
}

async function release(verb: 'install' | 'upgrade', overrides: object) {
  const helm = cluster.helm([verb, 'neutron', CHART], overrides);
  const [, migration] = await Promise.all([helm, kubelet.runHook('jobs', 'deuteron-db-sync')]);
  return migration;
}

async function helmTest() {
  const passed = cluster.helm(['test', 'neutron']).then(Boolean, () => false);
  return { printed: await kubelet.runHook('pods', 'deuteron-test'), passed: await passed };
}

async function expectOvnToMatch() {
  await eventually(async () => {
    const { stdout } = await (await gateway()).exec('deuteron', 'ovn', 'sync', '--json');
    expect(JSON.parse(stdout).plan).toEqual([]);
  });
}

beforeAll(async () => {
  let prefix;
  await startAll([
    cluster,
    { start: async () => (prefix = await installPackage()) },
    { start: async () => (cloud = await startCloud({ services: [], chassis: ['compute1', NODE] })) },
    { start: async () => (database = await freshDatabase()) },
  ]);
  kubelet = new Kubelet(cluster, {
    name: 'node1',
    prefix,
    hostPaths: {
      '/run/openvswitch': dirname(cloud.chassis(NODE).remote.replace('unix:', '')),
      '/run/netns': (await freshFolder()).path,
    },
    neighbours: [
      ...['mariadb', 'rabbitmq-rabbitmq-0.rabbitmq', 'rabbitmq-rabbitmq-1.rabbitmq'],
      ...['keystone-api', 'ovn-ovsdb-nb', 'ovn-ovsdb-sb'],
    ],
  });

  const authOf = (url) => ({ neutron: { username: 'deuteron', password: new URL(url).password } });
  const { password } = cloud.keystone.account('neutron');
  values = {
    conf: {
      neutron: { DEFAULT: { service_plugins: ['ovn-router', 'ovn-vpnaas'], bind_host: '${deuteron.health_host}' } },
      ovn_metadata_agent: { DEFAULT: { metadata_proxy_shared_secret: 'as-in-nova' } },
    },
    endpoints: {
      oslo_db: { auth: authOf(database.url), path: `/${database.name}`, port: { mysql: portOf(database.url) } },
      oslo_messaging: {
        auth: authOf(cloud.vhost.transportUrl),
        path: `/${cloud.vhost.name}`,
        port: { amqp: portOf(cloud.vhost.transportUrl) },
      },
      ovn_ovsdb_nb: { port: { ovsdb: portOf(cloud.ovn.northbound.remote) } },
      ovn_ovsdb_sb: { port: { ovsdb: portOf(cloud.ovn.southbound.remote) } },
      identity: {
        auth: { neutron: { password }, nova: { password }, placement: { password: 'two\nlines' } },
        port: { api: { internal: portOf(cloud.keystone.url).default } },
      },
      network: { host_fqdn_override: { public: { host: 'neutron.example.test' } } },
    },
    pod: { replicas: { ovn_translator: 3 }, autoscaling: { server: { enabled: true } } },
    manifests: Object.fromEntries(
      Object.keys(parse(readFileSync(join(CHART, 'values.yaml'), 'utf8'), { merge: true }).manifests).map((name) => [
        name,
        true,
      ]),
    ),
  };
  foreign = await eventually(() => cluster.contents());
}, 600_000);

afterAll(() => Promise.all([kubelet?.stop(), cluster.stop()]));

it('installs everything, after making the schema', async () => {
  expect(await release('install', values)).toMatch(/^Applied .*The database is up to date/s);

  const services = 'agent-liveness api-gateway maintenance ovn-translator port-status rpc-server vpnaas'.split(' ');
  expect(new Set(await cluster.contents()).difference(new Set(foreign))).toEqual(
    new Set([
      ...services.flatMap((name) => [`deployments/deuteron-${name}`, `poddisruptionbudgets/deuteron-${name}`]),
      ...['daemonsets/deuteron-metadata-agent', 'daemonsets/deuteron-vpn-agent'],
      ...['control', 'metadata-agent', 'vpn-agent'].map((name) => `secrets/deuteron-${name}-etc`),
      ...['services/neutron-server', 'ingresses/deuteron', 'horizontalpodautoscalers/deuteron-api-gateway'],
      ...['networkpolicies/deuteron', 'networkpolicies/deuteron-api-gateway'],
      ...['services/deuteron-metrics', 'servicemonitors/deuteron', 'prometheusrules/deuteron'],
      ...['configmaps/deuteron-dashboard', 'secrets/sh.helm.release.v1.neutron.v1'],
    ]),
  );
  expect((await cluster.get('services', 'neutron-server')).spec.ports).toMatchObject([
    { port: 9696, targetPort: 'api' },
  ]);
  expect((await cluster.get('deployments', 'deuteron-ovn-translator')).spec.replicas).toBe(3);

  const file = (name) => readFileSync(join(CHART, 'files', name), 'utf8');
  expect((await cluster.get('prometheusrules', 'deuteron')).spec).toEqual(parse(file('alerts.yaml')));
  expect((await cluster.get('configmaps', 'deuteron-dashboard')).data['deuteron.json']).toBe(file('dashboard.json'));
});

it('serves a cloud from the pods that it rendered', async () => {
  await Promise.all((await workloads()).map((workload) => kubelet.rollOut(workload)));
  await Promise.all(kubelet.pods.values().map((pod) => pod.probe('livenessProbe')));

  const [alice, admin] = [
    await signIn('alice', 'member', 'reader'),
    await signIn('admin', 'admin', 'member', 'reader'),
  ];
  const { network } = await alice.networkWithSubnet();
  await alice.portOn(network, { name: 'db' });
  expect(await cloud.northbound.switchOf(network)).toBeDefined();
  expect(await alice.ikePolicies.create({ name: 'ike' })).toMatchObject({ name: 'ike' });

  const agents = async (host) => (await admin.agents.list({ host })).map(({ agent_type }) => agent_type).sort();
  await eventually(async () =>
    expect(await agents(NODE)).toEqual(['OVN Controller Gateway agent', 'OVN Metadata agent', 'VPN Agent']),
  );

  await eventually(async () => expect(await agents('compute1')).toHaveLength(1));
  const port = await alice.portOn(network, {
    name: 'web',
    device_owner: 'compute:nova',
    device_id: crypto.randomUUID(),
  });
  await admin.ports.update(port, { 'binding:host_id': 'compute1' });
  await cloud.plug(port);
  await eventually(() => expect(cloud.nova.eventNamesFor(port)).toContain('network-vif-plugged'));
  await expectOvnToMatch();
});

it.each([
  ['deuteron status', /ovn-translator/],
  ['deuteron explain port web', /^Port web .* is ACTIVE/],
  ['deuteron trace web db --tcp 22 --verbose', /ingress\(dp=/],
  ['deuteron topology --json', /"web"/],
  ['deuteron openapi', /"openapi"/],
  ['neutron-db-manage current', /\(head\)/],
  ['neutron-status upgrade check', /Database/],
  ['neutron-ovn-db-sync-util --ovn-neutron_sync_mode log', /agrees/],
])('runs "%s" from the installed package', async (command, printed) => {
  const { stdout, stderr } = await (await gateway()).exec(...command.split(' ')).catch((finding) => finding);

  expect({ stdout, stderr }).toEqual({ stdout: expect.stringMatching(printed), stderr: '' });
});

it('passes its helm test, and fails it without a gateway', async () => {
  expect(await helmTest()).toEqual({ passed: true, printed: expect.stringContaining('v2.0') });

  await (await gateway()).daemon.kill();
  expect(await helmTest()).toEqual({ passed: false, printed: expect.stringContaining('Failed to connect') });
});

it('replaces no pod when the migration of an upgrade fails', async () => {
  const before = await templates();
  const endpoints = { ...values.endpoints, oslo_db: { ...values.endpoints.oslo_db, path: '/absent' } };

  await expect(release('upgrade', { ...values, endpoints })).rejects.toThrow('pre-upgrade hooks failed');

  expect(await templates()).toEqual(before);
});

it('stops the old pods first, once, where they were not elected by leases', async () => {
  const recreated = async () =>
    (await cluster.list('deployments')).flatMap(({ metadata, spec }) =>
      spec.strategy.type === 'Recreate' ? metadata.name : [],
    );
  await cluster.patch('deployments', 'deuteron-maintenance', {
    metadata: { annotations: { 'deuteron/election': null } },
  });

  await release('upgrade', values);
  expect(await recreated()).toEqual(['deuteron-maintenance']);
  await release('upgrade', values);
  expect(await recreated()).toEqual([]);
});

it('upgrades to HTTPS, a policy and an existing Secret, and restarts only what reads a change', async () => {
  const pem = await selfSigned((await freshFolder()).path, 'DNS:neutron.example.test');
  const [cert, key] = [pem.cert, pem.key].map((path) => readFileSync(path, 'utf8'));
  const quota = (limit) => ({ stringData: { 'quotas.conf': `[quotas]\nquota_network = ${limit}` } });
  await cluster.create('secrets', {
    metadata: { name: 'certificate' },
    stringData: { 'tls.crt': cert, 'tls.key': key },
  });
  await cluster.create('secrets', { metadata: { name: 'site' }, ...quota(6) });
  foreign.push('secrets/certificate', 'secrets/site');

  async function restartedBy(changes) {
    const before = await templates();
    await release('upgrade', (values = merge(values, changes)));
    const changed = [...(await templates())].filter(
      ([name, now]) => JSON.stringify(now) !== JSON.stringify(before.get(name)),
    );
    return changed.map(([name]) => name);
  }
  const control = (await cluster.list('deployments')).map(({ metadata }) => metadata.name);
  const changes = {
    secrets: { tls: { server: 'certificate' } },
    conf: { policy: { create_router: 'role:admin' } },
    pod: { etcSources: { neutron_server: [{ secret: { name: 'site' } }] } },
  };
  expect(await restartedBy(changes)).toEqual(control);

  await cluster.patch('secrets', 'site', quota(7));
  const agentChange = {
    conf: { ovn_metadata_agent: { DEFAULT: { ...values.conf.ovn_metadata_agent.DEFAULT, debug: true } } },
  };
  expect(await restartedBy(agentChange)).toEqual([...control, 'deuteron-metadata-agent']);

  await kubelet.rollOut(await cluster.get('deployments', 'deuteron-api-gateway'));
  const alice = await signIn('alice', 'member', 'reader');
  const dispatcher = new Agent({ connect: { ca: cert, servername: 'neutron.example.test' } });
  async function call(method, path, body?) {
    const url = `https://${(await gateway()).address}:9696/v2.0/${path}`;
    const headers = { host: 'neutron.example.test', 'x-auth-token': alice.token, 'content-type': 'application/json' };
    return (await request(url, { method, headers, body: JSON.stringify(body), dispatcher, reset: true })).body.json();
  }
  expect(await call('GET', `quotas/${alice.projectId}`)).toMatchObject({ quota: { network: 7 } });
  expect(await call('POST', 'routers', { router: {} })).toMatchObject({
    NeutronError: { type: 'PolicyNotAuthorized' },
  });
  expect(await call('POST', 'networks', { network: {} })).toMatchObject({ network: { status: 'ACTIVE' } });
  await expectOvnToMatch();
});

it('hands the cloud back from a pod, uninstalls, and leaves the data', async () => {
  await kubelet.stop();
  expect((await (await gateway()).exec('deuteron', 'handback')).stdout).toContain('The cloud is handed back');

  await cluster.helm(['uninstall', 'neutron']);

  // A helm test that fails keeps its pod, for its log.
  expect((await cluster.contents()).sort()).toEqual([...foreign, 'pods/deuteron-test'].sort());
  expect(await database.sql('SELECT id FROM networks')).toHaveLength(2);
});
