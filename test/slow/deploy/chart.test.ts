// One release's life on a real API server, with the real services in its pods. Each test goes on from the last.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { eventually, freshDatabase, freshFolder, startAll, startCloud } from '@deuteron/testing';
import { Agent, request } from 'undici';
import { parse } from 'yaml';
import { merge } from '../../../tools/cloud/settings.ts';
import { dumpOf } from '../../support/dumps.ts';
import { User } from '../../support/user.ts';
import { CHART, Cluster, selfSigned } from './cluster.ts';
import { Kubelet } from './kubelet.ts';
import { OPENSTACK_HELM } from './openstack-helm.ts';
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

/** Installs or upgrades the chart, and runs the Jobs that are expected to come. Resolves to what each printed. */
async function release(name: string, overrides: object, jobs = ['db-sync']) {
  const helm = cluster.helm(['upgrade', '--install', name, CHART], overrides).then(
    () => undefined,
    ({ stderr }) => stderr,
  );
  const printed = {};
  for (const job of jobs) {
    printed[job] = await kubelet.runHook('jobs', `deuteron-${job}`).catch((cause) => {
      throw new Error(`The Job ${job} did not run, after ${JSON.stringify(printed)}`, { cause });
    });
  }
  return { ...printed, failure: await helm };
}

async function upgrade(overrides: object) {
  expect(await release('neutron', overrides)).toMatchObject({ failure: undefined });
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
      oslo_db: {
        auth: { admin: authOf(database.url).neutron, neutron: { username: database.name, password: `it's $ecret` } },
        path: `/${database.name}`,
        port: { mysql: portOf(database.url) },
      },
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
        name !== 'certificates',
      ]),
    ),
  };
  foreign = await eventually(() => cluster.contents());
}, 600_000);

afterAll(() =>
  Promise.all([kubelet?.stop(), cluster.stop(), database?.sql(`DROP USER IF EXISTS '${database.name}'@'%'`)]),
);

it('installs everything, after making the account and the schema', async () => {
  expect(await release('neutron', values, ['db-init', 'check', 'db-sync'])).toEqual({
    'db-init': expect.stringContaining(`${database.name} may use it`),
    check: expect.stringContaining('this is a new cloud'),
    'db-sync': expect.stringMatching(/^Applied .*The database is up to date/s),
  });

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

it('replaces no pod when the check or the migration of an upgrade fails', async () => {
  const before = await templates();
  const failure = expect.stringContaining('pre-upgrade hooks failed');

  const unserved = merge(values, { conf: { neutron: { DEFAULT: { service_plugins: 'ovn-router,sfc' } } } });
  expect(await release('neutron', unserved, ['check'])).toEqual({ failure, check: expect.stringContaining('sfc') });

  // The check takes seconds, so the next upgrades go without it.
  values = merge(values, { manifests: { job_check: false } });
  const absent = merge(values, { endpoints: { oslo_db: { ...values.endpoints.oslo_db, path: '/absent' } } });
  expect(await release('neutron', absent)).toMatchObject({ failure });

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

  await upgrade(values);
  expect(await recreated()).toEqual(['deuteron-maintenance']);
  await upgrade(values);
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
    await upgrade((values = merge(values, changes)));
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

  // A hook that fails keeps its pod, for its log.
  expect((await cluster.contents()).sort()).toEqual([...foreign, 'jobs/deuteron-check', 'pods/deuteron-test'].sort());
  expect(await database.sql('SELECT id FROM networks')).toHaveLength(2);
});

describe("where OpenStack-Helm's release runs Neutron 2026.1", () => {
  const dump = dumpOf('2026.1');
  let older, chart, theirs, beside;

  const heads = () => older.sql('SELECT version_num FROM alembic_version');
  /** Each object of that release, by what changes if it is replaced or edited. */
  async function versionsOf(names: string[]) {
    const objects = await Promise.all(names.map((name) => cluster.get(...name.split('/'))));
    return objects.map(({ metadata }) => metadata.resourceVersion);
  }

  beforeAll(async () => {
    older = await freshDatabase();
    await older.mariadb.load(older.name, dump.sql);
    await older.sql(`INSERT INTO ovn_hash_ring (node_uuid, group_name, hostname, created_at, updated_at)
      VALUES (UUID(), 'mechanism_driver', 'neutron-server-0', UTC_TIMESTAMP(), UTC_TIMESTAMP() + INTERVAL 1 HOUR)`);
    chart = (await freshFolder(OPENSTACK_HELM)).path;
    const oslo_db = { auth: { neutron: values.endpoints.oslo_db.auth.admin }, path: `/${older.name}` };
    const before = new Set(await cluster.contents());
    await cluster.helm(['install', 'neutron', chart], {
      conf: values.conf,
      endpoints: merge(values.endpoints, { oslo_db }),
    });
    theirs = (await cluster.contents()).filter((name) => !before.has(name) && !name.includes('sh.helm.release'));
    beside = merge(JSON.parse(await cluster.helm(['get', 'values', 'neutron', '--all', '--output=json'])), {
      takeover: { beside: true },
      images: { tags: { deuteron: 'deuteron:0.1.0' } },
    });
  });

  it('replaces that release only when told to, and not while Neutron runs', async () => {
    const before = [await versionsOf(theirs), await heads()];
    const inPlace = (in_place) => merge(beside, { takeover: { beside: false, in_place } });

    expect((await release('neutron', inPlace(false), [])).failure).toContain('would delete its agents');
    expect(await release('neutron', inPlace(true), ['check', 'db-sync'])).toEqual({
      check: expect.stringContaining('It is at Neutron 2026.1'),
      'db-sync': expect.stringMatching(/nothing was changed.*neutron-server-0/),
      failure: expect.stringContaining('pre-upgrade hooks failed'),
    });

    expect([await versionsOf(theirs), await heads()]).toEqual(before);
  });

  it('only checks while the server of that release is installed', async () => {
    const before = [await versionsOf(theirs), await heads(), await templates()];

    expect((await release('deuteron', beside, [])).failure).toContain('manifests.deployment_server');
    expect(await release('deuteron', merge(beside, { takeover: { check_only: true } }), ['check'])).toEqual({
      check: expect.stringMatching(/IKE policy \S+ "stock".*Nothing stops a takeover/s),
    });

    expect([await versionsOf(theirs), await heads(), await templates()]).toEqual(before);
  });

  it('serves once that server is turned off, and leaves the rest of the release alone', async () => {
    const kept = ['daemonsets/neutron-ovn-metadata-agent', 'secrets/neutron-etc', 'configmaps/site'];
    const before = await versionsOf(kept);
    const manifests = { deployment_server: false, service_server: false };
    await cluster.helm(['upgrade', 'neutron', chart, '--reuse-values'], { manifests });
    await older.sql('DELETE FROM ovn_hash_ring');

    const agreed = merge(beside, { takeover: { rewrite_weak_vpn_policies: true } });
    expect(await release('deuteron', agreed, ['check', 'db-sync'])).toEqual({
      check: expect.stringContaining('Nothing stops a takeover'),
      'db-sync': expect.stringMatching(/Upgrading from Neutron 2026.1.*The database is up to date/s),
    });
    kubelet.pods.clear();
    await kubelet.rollOut(await cluster.get('deployments', 'deuteron-api-gateway'));

    const admin = await signIn('admin', 'admin', 'member', 'reader');
    const ids = (networks) => networks.map(({ id }) => id).sort();
    expect(ids(await admin.networks.list())).toEqual(ids(dump.listed.networks));
    expect(await versionsOf(kept)).toEqual(before);
    expect(await cluster.list('daemonsets')).toHaveLength(1);
  });
});
