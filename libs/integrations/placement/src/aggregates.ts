import type { Session } from '@deuteron/platform/database';
import { defineService, ServiceSession, type ServiceReply } from '@deuteron/platform/identity';
import type { Config } from '@deuteron/platform/runtime';
import type { PlacementClient } from './client.js';
import { accepted, listIn, Refused } from './refusals.js';
import type { ReportedResource } from './reporter.js';
import { routedSubnets, segmentProvider, segmentsNamedBy } from './segments.js';

const NOVA = defineService({ name: 'Nova', section: 'nova', type: 'compute' });

/** The first version that shows an aggregate's UUID, by which Placement knows it. */
const HEADERS = { 'openstack-api-version': 'compute 2.41' };

interface Aggregate {
  readonly id: number;
  readonly uuid: string;
  readonly name: string;
  /** Not in the reply to a create. */
  readonly hosts?: readonly string[];
}

/** Each routed segment has a host aggregate in Nova, with the hosts that reach it. Its provider is in that aggregate. */
export class SegmentAggregates implements ReportedResource<readonly string[]> {
  readonly name = 'host aggregate';
  readonly session: ServiceSession;

  constructor(
    config: Config,
    private readonly placement: PlacementClient,
  ) {
    this.session = new ServiceSession(config, NOVA);
  }

  async wanted(session: Session): Promise<Map<string, string[]>> {
    const rows = await session.rows(
      routedSubnets
        .distinct()
        .leftJoin('segmenthostmappings as mapping', 'mapping.segment_id', 'subnets.segment_id')
        .select('mapping.host')
        .orderBy('mapping.host'),
    );
    const bySegment = Map.groupBy(rows, ({ segment_id }) => segment_id);
    return new Map(Array.from(bySegment, ([id, own]) => [id, own.flatMap(({ host }) => host ?? [])]));
  }

  async present(): Promise<string[]> {
    return segmentsNamedBy(await this.#list());
  }

  async put(segmentId: string, hosts: readonly string[]): Promise<void> {
    const provider = segmentProvider(segmentId);
    const aggregate = (await this.#find(segmentId)) ?? (await this.#create(provider.name));
    await this.placement.ensureProvider(provider);
    await this.placement.setAggregate(segmentId, aggregate.uuid);
    await this.#setHosts(aggregate, hosts);
  }

  async remove(segmentId: string): Promise<void> {
    const aggregate = await this.#find(segmentId);
    if (!aggregate) return;
    // Nova deletes only an empty aggregate.
    await this.#setHosts(aggregate, []);
    accepted('deleting it in Nova', await this.#send('DELETE', `/${aggregate.id}`));
  }

  /** A host that Nova does not know does not stop the others: it may be a gateway, or not have registered yet. */
  async #setHosts({ id, hosts: members = [] }: Aggregate, hosts: readonly string[]): Promise<void> {
    const changes = [
      ...hosts.filter((host) => !members.includes(host)).map((host) => ({ action: 'add_host', host })),
      ...members.filter((host) => !hosts.includes(host)).map((host) => ({ action: 'remove_host', host })),
    ];
    const unknown = [];
    for (const { action, host } of changes) {
      const reply = await this.#send('POST', `/${id}/action`, { [action]: { host } });
      if (reply.status === 404) unknown.push(host);
      else accepted(`${action} of ${host} in Nova`, reply);
    }
    if (unknown.length > 0) throw new Refused(`Nova has no compute service on ${unknown.join(', ')}`);
  }

  async #list(): Promise<Aggregate[]> {
    return listIn('aggregates', "listing Nova's aggregates", await this.#send('GET', '')) as Aggregate[];
  }

  async #find(segmentId: string): Promise<Aggregate | undefined> {
    return (await this.#list()).find(({ name }) => name === segmentProvider(segmentId).name);
  }

  async #create(name: string): Promise<Aggregate> {
    const reply = await this.#send('POST', '', { aggregate: { name } });
    return (accepted('creating it in Nova', reply) as { aggregate: Aggregate }).aggregate;
  }

  #send(method: 'GET' | 'POST' | 'DELETE', path: string, body?: unknown): Promise<ServiceReply> {
    return this.session.request(method, `/os-aggregates${path}`, { body, headers: HEADERS });
  }
}
