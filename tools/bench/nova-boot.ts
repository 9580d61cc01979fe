// The calls that Nova makes for a server, from nova/network/neutron.py.
import { randomUUID } from 'node:crypto';
import type { Api, Resource } from './api.js';
import type { Project } from './projects.js';

/** The update that Nova sends when it builds a server. */
export async function bind(nova: Api, port: Resource, host: string, device_id = randomUUID()): Promise<void> {
  const server = { device_id, device_owner: 'compute:nova', 'binding:host_id': host };
  const vifType = String((await nova.update('ports', port.id, server))['binding:vif_type']);
  if (['unbound', 'binding_failed'].includes(vifType)) throw new Error(`a port on ${host} is ${vifType}`);
}

/** All 21 calls, each with the token that Nova uses for it: the member's or its own. Resolves with the port. */
export async function boot(nova: Api, project: Project, host: string): Promise<Resource> {
  const { api: member, networkId } = project;
  const server = randomUUID();
  await findNetwork(member, networkId);
  await member.show('quotas', project.id);
  await member.list('ports', `tenant_id=${project.id}&fields=id`);
  await readSegments(nova, networkId);

  await findNetwork(member, networkId);
  const port = await member.create('ports', { network_id: networkId, device_id: server, admin_state_up: true });
  await bind(nova, port, host, server);
  await readNetworkInfo(nova, project, server);

  // Nova reads it all again when it hears that the port has changed.
  await findNetwork(nova, networkId);
  await readNetworkInfo(nova, project, server);
  return port;
}

async function findNetwork(api: Api, id: string): Promise<void> {
  const networks = await api.list('networks', `id=${id}`);
  if (networks.length !== 1) throw new Error(`${networks.length} networks have the id ${id}`);
}

async function readSegments(nova: Api, networkId: string): Promise<void> {
  await nova.send('GET', `networks/${networkId}?fields=segments`);
  await nova.send('GET', `networks/${networkId}?fields=provider:physical_network&fields=provider:network_type`);
}

async function readNetworkInfo(nova: Api, { id, networkId }: Project, server: string): Promise<void> {
  const [port, ...others] = await nova.list('ports', `tenant_id=${id}&device_id=${server}`);
  const [address] = (port?.fixed_ips ?? []) as { subnet_id: string; ip_address: string }[];
  if (!port || !address || others.length > 0) throw new Error(`the ports of server ${server} are wrong`);
  await nova.list('floatingips', `fixed_ip_address=${address.ip_address}&port_id=${port.id}`);
  await nova.list('subnets', `id=${address.subnet_id}`);
  await nova.list('ports', `network_id=${networkId}&device_owner=network:dhcp`);
  await readSegments(nova, networkId);
}
