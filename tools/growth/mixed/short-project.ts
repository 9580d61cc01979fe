/** The whole life of a project that uses a little of everything, and leaves nothing behind. */
import { type Api, ApiError, type Resource } from '../../bench/api.js';
import { eventually } from '../../cloud/wait.ts';
import type { Site } from '../bench.js';
import { HOST } from '../population.js';

const SERVERS = 2;
const DETACHED = { device_id: '', device_owner: '', dns_name: '', 'binding:host_id': null };

/** Undoes what it makes, in reverse order. */
class Project extends AsyncDisposableStack {
  constructor(
    readonly site: Site,
    readonly member: Api,
  ) {
    super();
  }

  async create(collection: string, attributes: object, key?: string, api = this.member): Promise<Resource> {
    const made = await api.create(collection, attributes, key);
    this.defer(() => api.delete(collection, made.id));
    return made;
  }
}

async function routedNetwork(project: Project, projectId: string) {
  const { member, site } = project;
  const policy = await project.create('qos/policies', { project_id: projectId }, 'policy', site.admin);
  const limit = { max_kbps: 1000 };
  await site.admin.create(`qos/policies/${policy.id}/bandwidth_limit_rules`, limit, 'bandwidth_limit_rule');
  const network = await project.create('networks', { qos_policy_id: policy.id });
  const subnet = await project.create('subnets', { network_id: network.id, ip_version: 4, cidr: '10.0.0.0/24' });
  const router = await project.create('routers', { external_gateway_info: { network_id: site.external.id } });
  const change = (action: string) => member.send('PUT', `routers/${router.id}/${action}`, { subnet_id: subnet.id });
  await change('add_router_interface');
  project.defer(async () => {
    await change('remove_router_interface');
  });
  return { network, subnet, router };
}

async function boot(project: Project, network: Resource, group: Resource): Promise<Resource> {
  const { admin, kept } = project.site;
  const port = await project.create('ports', { network_id: network.id, security_groups: [group.id] });
  const device_id = crypto.randomUUID();
  const server = { device_id, device_owner: 'compute:nova', dns_name: `server-${device_id}`, 'binding:host_id': HOST };
  await admin.update('ports', port.id, server);
  project.defer(async () => {
    await admin.update('ports', port.id, DETACHED);
  });
  const chassis = kept.cloud.host(HOST);
  await chassis.plug(port);
  project.defer(() => chassis.unplug(port));
  await eventually(async () => {
    const { status } = await project.member.show('ports', port.id);
    if (status !== 'ACTIVE') throw new Error(`Port ${port.id} is plugged, but ${String(status)}`);
  });
  return port;
}

async function addVpn(project: Project, router: Resource, subnet: Resource): Promise<void> {
  const ike = await project.create('vpn/ikepolicies', {}, 'ikepolicy');
  const ipsec = await project.create('vpn/ipsecpolicies', {}, 'ipsecpolicy');
  const service = await project.create('vpn/vpnservices', { router_id: router.id, subnet_id: subnet.id }, 'vpnservice');
  const peer = { peer_address: '192.0.2.7', peer_id: '192.0.2.7', peer_cidrs: ['192.168.0.0/24'] };
  const ids = { vpnservice_id: service.id, ikepolicy_id: ike.id, ipsecpolicy_id: ipsec.id };
  await project.create(
    'vpn/ipsec-site-connections',
    { ...ids, ...peer, psk: crypto.randomUUID() },
    'ipsec_site_connection',
  );
}

async function refused(status: number, request: Promise<unknown>): Promise<void> {
  try {
    await request;
  } catch (error) {
    if (error instanceof ApiError && error.status === status) return;
    throw error;
  }
  throw new Error(`A request that should get ${status} succeeded`);
}

export async function shortProject(site: Site): Promise<void> {
  const projectId = crypto.randomUUID().replaceAll('-', '');
  const member = site.kept.client(projectId);
  await using project = new Project(site, member);
  project.defer(() => member.close());
  project.defer(async () => {
    const reply = await member.send('GET', `security-groups?project_id=${projectId}&name=default`);
    const { security_groups } = JSON.parse(reply) as { security_groups: Resource[] };
    for (const { id } of security_groups) await site.admin.delete('security-groups', id);
  });

  const { network, subnet, router } = await routedNetwork(project, projectId);
  const group = await project.create('security-groups', { name: 'web' });
  const rule = { security_group_id: group.id, direction: 'ingress', remote_group_id: group.id };
  await member.create('security-group-rules', rule);
  for (let server = 0; server < SERVERS; server++) {
    const port = await boot(project, network, group);
    await project.create('floatingips', { floating_network_id: site.external.id, port_id: port.id });
    await member.list('ports', `network_id=${network.id}`);
  }
  await addVpn(project, router, subnet);

  await refused(400, member.create('subnets', { network_id: network.id, ip_version: 4, cidr: projectId }));
  await refused(403, member.create('networks', { shared: true }));
  await refused(404, member.show('ports', crypto.randomUUID()));
  await refused(409, member.create('security-group-rules', rule));
  await refused(409, member.delete('networks', network.id));
}
