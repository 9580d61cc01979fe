import { readFileSync } from 'node:fs';
import { eventually, startCloud } from '@deuteron/testing';
import { Load, UNHARMED, WITHOUT_OVN, WRITE_PATH } from './load.ts';

const WRITER = 'deuteron:writer';

const cloud = await startCloud({ ...WRITE_PATH, clustered: true });
const translators = [cloud.service('ovn-translator'), await cloud.addService('ovn-translator')];
const cluster = cloud.ovn.northbound;

const leader = () => eventually(() => cluster.leader());
const startLoad = () => Load.start(cloud, { readsBack: false });
const writer = async () => (await cloud.northbound.find('NB_Global')).external_ids[WRITER];
const untilOtherWriterThan = (token: string) => eventually(async () => expect(await writer()).not.toBe(token));

function activeTranslator() {
  return eventually(async () => {
    const active = await Promise.all(translators.map((each) => each.metric('deuteron_leader')));
    expect(active.toSorted()).toEqual([0, 1]);
    return translators[active.indexOf(1)];
  });
}

/** The cluster's transactions, in the order in which it committed them. A later entry with the same index replaces one. */
function historyIn(file: string) {
  const records = readFileSync(file, 'utf8').match(/^\{.*\}$/gm);
  const entries = records.map((line) => JSON.parse(line)).filter(({ index, data }) => index && data?.[1]);
  return Array.from(new Map(entries.map(({ index, data }) => [index, data[1]])).values());
}

// Judged by the cluster's own log: every change to a port bears the token that was the newest at that moment.
afterEach(async () => {
  let [newest, changes] = ['', 0];
  for (const { NB_Global = {}, Logical_Switch_Port = {}, _comment } of historyIn((await leader()).file)) {
    const marks = Object.values(NB_Global).flatMap((row) => row?.external_ids?.[1] ?? []);
    newest = marks.find(([key]) => key === WRITER)?.[1] ?? newest;
    // The rest is northd's.
    if (!Object.values(Logical_Switch_Port).some((row) => row === null || row.external_ids)) continue;
    expect(_comment).toBe(`${WRITER}=${newest}`);
    changes++;
  }
  expect(changes).toBeGreaterThan(0);
  await cluster.start();
  await activeTranslator();
});

it('serves every request through planned changes of leader', async () => {
  using load = await startLoad();

  for (let transfer = 0; transfer < 3; transfer++) {
    await load.untilServed();
    const [token, member] = [await eventually(writer), await leader()];
    load.burst();
    await member.appctl('cluster/failure-test', 'transfer-leadership');
    await untilOtherWriterThan(token);
  }

  await load.expectRecovery('The leader hands over', UNHARMED);
});

it.each([
  ['dies', 'whileKilled'],
  ['hangs', 'whilePaused'],
])('carries on with two members when the leader %s', async (fate, whileAway) => {
  using load = await startLoad();
  const token = await eventually(writer);

  await (await leader())[whileAway](() => load.expectRecovery(`The leader ${fate}`, WITHOUT_OVN));

  await untilOtherWriterThan(token);
});

it('lets a translator that slept through a change of leader write nothing when it wakes', async () => {
  using load = await startLoad();
  const [sleeper, token] = [await activeTranslator(), await eventually(writer)];

  // It keeps its lock, which is local to the old leader, and the requests that the broker has handed it.
  await sleeper.whilePaused(async () => {
    await (await leader()).appctl('cluster/failure-test', 'transfer-leadership');
    await untilOtherWriterThan(token);
    await load.untilServed();
  });

  await load.expectRecovery('The active translator hangs through a change of leader', WITHOUT_OVN);
});
