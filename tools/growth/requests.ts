/** Times single requests under two conditions in turn, so that whatever else the machine does weighs on both alike. */
import type { Resource } from '../bench/api.js';
import { sideBySide, whole } from './markdown.js';
import { HOST } from './population.js';
import { anyOne, named, PROBE, type Subject } from './subject.js';
import { Timings } from './timings.js';

const PAGE = 50;
const WARM_UP_ROUNDS = 40;

export interface Rounds {
  count: number;
  stop: AbortSignal;
}

type Scenario<Side> = (side: Side, timings: Timings) => Promise<unknown>;

async function inTurn<Side>(sides: [Side, Side], scenarios: Scenario<Side>[], { count, stop }: Rounds) {
  const timings: [Timings, Timings] = [new Timings(), new Timings()];
  for (let round = -WARM_UP_ROUNDS; round < count; round++) {
    stop.throwIfAborted();
    for (const scenario of scenarios) {
      for (const side of round % 2 === 0 ? ([0, 1] as const) : ([1, 0] as const)) {
        await scenario(sides[side], round < 0 ? new Timings() : timings[side]);
      }
    }
  }
  return timings;
}

function lifeOfAPort(network: 'own' | 'shared', where: string): Scenario<Subject> {
  return async (subject, timings) => {
    const { id } = await timings.time(`Create a port${where}`, () => subject.createPort(subject[network]));
    const server = { device_id: crypto.randomUUID(), device_owner: 'compute:nova', 'binding:host_id': HOST };
    const bound = await timings.time(`Bind a port${where}`, () => subject.admin.update('ports', id, server));
    if (bound['binding:vif_type'] !== 'ovs') throw new Error(`Port ${id} could not be bound to ${HOST}`);
    await timings.time(`Delete a port${where}`, () => subject.admin.delete('ports', id));
  };
}

const addRule: Scenario<Subject> = async ({ member, group }, timings) => {
  const rule = { security_group_id: group.id, direction: 'ingress', protocol: 'udp', description: PROBE };
  const { id } = await timings.time('Add a rule', () => member.create('security-group-rules', rule));
  await member.delete('security-group-rules', id);
};

const addGateway: Scenario<Subject> = async ({ member, external }, timings) => {
  const { id } = await member.create('routers', { description: PROBE });
  const gateway = { external_gateway_info: { network_id: external.id } };
  await timings.time('Add a gateway', () => member.update('routers', id, gateway));
  await member.delete('routers', id);
};

const lists: Scenario<Subject> = async ({ admin, member, markers, findByDevice }, timings) => {
  const page = `ports?limit=${PAGE}&marker=${anyOne(markers)}`;
  await timings.time('Ports by `device_id`', findByDevice);
  await timings.time(`A page of ${PAGE} ports, as a member`, () => member.send('GET', page));
  await timings.time(`A page of ${PAGE} ports, as an admin`, () => admin.send('GET', page));
  await timings.time('A page of networks, as a member', () => member.send('GET', `networks?limit=${PAGE}`));
};

export async function requestsBySize(small: Subject, large: Subject, rounds: Rounds): Promise<string> {
  const scenarios = [lifeOfAPort('own', ''), addRule, addGateway, lists, lifeOfAPort('shared', ', shared network')];
  const title = ({ kept }: Subject) => `${whole(kept.plan.ports)} ports`;
  return sideBySide([title(small), title(large)], ...(await inTurn([small, large], scenarios, rounds)), 'median');
}

export async function requestsByFullness({ admin, createPort }: Subject, rounds: Rounds): Promise<string> {
  const create: Scenario<Resource> = async (network, timings) => {
    const { id } = await timings.time('Create a port', () => createPort(network, admin));
    await admin.delete('ports', id);
  };
  const [empty, full] = [await named(admin, 'networks', 'empty'), await named(admin, 'networks', 'full')];
  return sideBySide(['Empty /16', '90% full'], ...(await inTurn([empty, full], [create], rounds)), 'median');
}
