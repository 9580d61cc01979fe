import type { TestCloud } from '@deuteron/testing';
import { OBJECT_VERSIONS, rpcAgent } from './rpc-agent.ts';

const CACHED = ['Port', 'Network', 'Subnet', 'SecurityGroup', 'SecurityGroupRule', 'AddressGroup'];

/** A versioned object's fields, and those of the objects inside it. */
export function plain(value) {
  if (Array.isArray(value)) return value.map(plain);
  const data = value?.['versioned_object.data'];
  return data ? Object.fromEntries(Object.entries(data).map(([name, field]) => [name, plain(field)])) : value;
}

/** A group is pushed only when `stateful` changes, since its rules are pushed by themselves. */
function comparable(type: string, object) {
  return type === 'SecurityGroup'
    ? { id: object.id, stateful: object.stateful }
    : { ...object, revision_number: null, updated_at: null };
}

/** An Open vSwitch agent with its cache, which asks each query once and from then on relies on pushes. */
export async function cachingAgent(cloud: TestCloud, host: string) {
  const cache = new Map(CACHED.map((type) => [type, new Map()]));
  const deleted = new Set();
  const asked = new Set();

  function record(type: string, object) {
    const known = cache.get(type).get(object.id);
    if (deleted.has(object.id) || known?.revision_number > object.revision_number) return;
    cache.get(type).set(object.id, object);
    for (const rule of type === 'SecurityGroup' ? object.rules : []) record('SecurityGroupRule', rule);
  }

  function onCast({ method, args }) {
    for (const pushed of method === 'push' ? args.resource_list : []) {
      const [type, object] = [pushed['versioned_object.name'], plain(pushed)];
      if (!cache.has(type)) continue;
      if (args.event_type !== 'deleted') record(type, object);
      else if (deleted.add(object.id)) cache.get(type).delete(object.id);
    }
  }

  const agent = await rpcAgent(cloud, 'ovs', host, { onCast });
  const pull = async (resource_type: string, filter_kwargs: object) =>
    plain(
      await agent.call('bulk_pull', { resource_type, version: OBJECT_VERSIONS[resource_type], filter_kwargs }, '1.1'),
    );

  return {
    ...agent,
    /** The cached objects whose field has, or holds, this id. */
    async find(type: string, field: string, id: string) {
      const query = `${type} ${field} ${id}`;
      if (!asked.has(query)) for (const object of await pull(type, { [field]: [id] })) record(type, object);
      asked.add(query);
      return [...cache.get(type).values()].filter((object) => [object[field]].flat().includes(id));
    },
    /** The pushes of one type so far, as `[event, fields]`. */
    pushed: (type: string) => pushesIn(agent, type),
    async expectCacheToBeCurrent() {
      const byId = (type, objects) => Object.fromEntries(objects.map((each) => [each.id, comparable(type, each)]));
      for (const [type, objects] of cache) {
        const fresh = await pull(type, { id: [...objects.keys(), ...deleted] });
        expect(byId(type, [...objects.values()])).toEqual(byId(type, fresh));
      }
    },
  };
}

export function pushesIn(agent, type: string) {
  return agent
    .heard('push')
    .flatMap(({ event_type, resource_list }) => resource_list.map((object) => [event_type, object]))
    .filter(([, object]) => object['versioned_object.name'] === type)
    .map(([event, object]) => [event, plain(object)]);
}
