import { startAll, startCloud } from '@deuteron/testing';
import { Load, type Replies, UNHARMED, WITHOUT_OVN } from './load.ts';

const DOWN_MS = 500;
const WITHOUT_GATEWAY: Replies = {
  create: [...WITHOUT_OVN.create, 'lost'],
  update: [...WITHOUT_OVN.update, 'lost'],
  delete: ['done', 'lost'],
  read: ['done', 'lost'],
};

async function killUnderWrites(cloud, fault: string, allowed: Replies, ...rounds: string[][]) {
  using load = await Load.start(cloud);
  for (const names of rounds) {
    const victims = names.map((name) => cloud.service(name));
    await Promise.all(victims.map((victim) => victim.kill()));
    await load.runFor(DOWN_MS);
    await startAll(victims);
  }
  await load.expectRecovery(fault, allowed);
  await cloud.verify();
}

// These two mostly wait: a create whose gateway died is announced only when it could no longer be undone.

it.concurrent('loses nothing when one service after another is killed under writes', async () => {
  await using cloud = await startCloud({ chassis: [] });
  const others = cloud.services.map(({ name }) => [name]).filter(([name]) => !/gateway|translator/.test(name));

  await killUnderWrites(cloud, 'ovn-translator is killed', WITHOUT_OVN, ['ovn-translator']);
  await killUnderWrites(cloud, 'each other service is killed', UNHARMED, ...others);
  await killUnderWrites(cloud, 'api-gateway is killed', WITHOUT_GATEWAY, ['api-gateway']);
});

it.concurrent('loses nothing when all services are killed at once, with writes half done', async () => {
  await using cloud = await startCloud({ chassis: [] });
  using load = await Load.start(cloud);

  // So that the kill finds requests that are committed, and neither in Northbound, answered nor announced.
  cloud.service('ovn-translator').pause();
  await load.runFor(DOWN_MS);
  await Promise.all(cloud.services.map((service) => service.kill()));
  expect(await cloud.sql("SELECT id FROM deuteron_outbox WHERE destination = 'ovn'")).not.toEqual([]);
  await startAll(cloud.services);

  await load.expectRecovery('all services are killed', WITHOUT_GATEWAY);
  await cloud.verify();
});
