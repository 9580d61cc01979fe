import type { Api, Resource } from '../bench/api.js';
import type { KeptCloud } from './kept-cloud.js';
import { projectId } from './population.js';

/** Marks what a run makes, so that the next one can remove what an interrupted run left. */
export const PROBE = 'growth-probe';
const PROJECT = projectId(1);

export async function named(api: Api, collection: string, name: string): Promise<Resource> {
  const [found] = await api.list(collection, `name=${name}`);
  if (!found) throw new Error(`The kept cloud has no ${name} among its ${collection}; pass --rebuild`);
  return found;
}

export function anyOne<T>(choices: readonly T[]): T {
  return choices[Math.floor(Math.random() * choices.length)] as T;
}

export type Subject = Awaited<ReturnType<typeof subjectIn>>;

/** One project of a running cloud, whose requests are timed. */
export async function subjectIn(kept: KeptCloud) {
  const [admin, member] = [kept.client(), kept.client(PROJECT)];
  for (const collection of ['ports', 'routers', 'security-group-rules']) {
    const reply = await admin.send('GET', `${collection}?description=${PROBE}&fields=id`);
    const [leftovers = []] = Object.values(JSON.parse(reply) as Record<string, Resource[]>);
    for (const { id } of leftovers) await admin.delete(collection, id);
  }
  const servers = await member.list('ports', 'device_owner=compute:nova');
  const groups = await member.send('GET', 'security-groups?name=web');
  return {
    kept,
    admin,
    member,
    own: await named(member, 'networks', 'front'),
    shared: await named(member, 'networks', 'shared'),
    external: await named(member, 'networks', 'external'),
    group: anyOne((JSON.parse(groups) as { security_groups: Resource[] }).security_groups),
    /** Ports that many others follow in the order of ids, in the project and so also in the cloud. */
    markers: servers.slice(0, servers.length / 3).map(({ id }) => id),
    findByDevice: (api = member) => api.send('GET', `ports?device_id=${String(anyOne(servers).device_id)}`),
    createPort: (network: Resource, api = member) =>
      api.create('ports', { network_id: network.id, description: PROBE }),
  };
}
