// One project's load, or a crowd at one object, leaves the gateway's pool of 55 connections to the others.
import { eventually, startApi } from '@deuteron/testing';
import { PATIENT } from '../../support/racers.ts';
import { MYSQL } from '../../support/run/servers.ts';

const api = await startApi({ config: PATIENT });
const admin = api.admin();
const times = (length, make) => Array.from({ length }, (_, index) => make(index));

/** MySQL counts only whole seconds. */
const WAITING = MYSQL ? 'time > 1' : 'time_ms > 100';

async function blockedConnections(): Promise<number> {
  const [{ count }] = await api.sql(`SELECT COUNT(*) AS count FROM information_schema.processlist
    WHERE db = DATABASE() AND command = 'Query' AND id <> CONNECTION_ID() AND ${WAITING}`);
  return count;
}

/** Sends requests that must wait for rows which another server has locked, and has a second project work meanwhile. */
async function blockedWhileBobWorks(lock: string, ids: string[], send: () => Promise<unknown>[]): Promise<number> {
  const holder = await api.database.mariadb.connect(api.database.name);
  // Gap locks would stop every project's inserts.
  await holder.query('SET TRANSACTION ISOLATION LEVEL READ COMMITTED');
  await holder.query('BEGIN');
  await holder.query(lock, [ids]);
  const requests = Promise.all(send());
  try {
    await eventually(async () => expect(await blockedConnections()).toBeGreaterThan(10));
    const bob = api.member('bob');
    const { network } = await bob.networkWithSubnet();
    await Promise.all(times(8, () => bob.portOn(network)));
    expect(await bob.networks.list({ project_id: bob.projectId })).toHaveLength(1);
    return await blockedConnections();
  } finally {
    holder.destroy();
    await requests;
  }
}

const REVISIONS = `SELECT sa.id FROM networks STRAIGHT_JOIN standardattributes sa ON sa.id = standard_attr_id
  WHERE networks.id IN (?) FOR UPDATE`;

it('serves another project during 150 subnet creates on one network, and then makes them all', async () => {
  const alice = api.member('alice');
  await admin.quotas.update(alice.projectId, { subnet: 500 });
  const network_id = (await alice.networks.create()).id;

  const blocked = await blockedWhileBobWorks(REVISIONS, [network_id], () =>
    times(150, (index) =>
      alice.subnets.create({ network_id, ip_version: 4, cidr: `10.0.${index}.0/24`, enable_dhcp: false }),
    ),
  );

  expect(blocked).toBeLessThanOrEqual(26);
  expect(await alice.subnets.list({ network_id })).toHaveLength(150);
});

it('gives a project half of the pool, however many users and networks it has', async () => {
  const alice = api.member('alice');
  const ids = (await alice.networks.createMany(times(60, () => ({})))).map(({ id }) => id);

  const blocked = await blockedWhileBobWorks(REVISIONS, ids, () =>
    ids.map((id) => api.member('colleague', alice).networks.update(id, { name: 'renamed' })),
  );

  expect(blocked).toBeLessThanOrEqual(26);
});

it('lets only a third of the pool wait when 60 projects want one shared network', async () => {
  const network = await admin.networks.create({ shared: true });

  const blocked = await blockedWhileBobWorks('SELECT * FROM networks WHERE id IN (?) FOR UPDATE', [network.id], () =>
    times(60, () => api.member().portOn(network)),
  );

  // The first to ask, the third of the pool, and the four that the row's queue lets through.
  expect(blocked).toBeLessThanOrEqual(1 + 18 + 4);
  expect(await admin.ports.list({ network_id: network.id, device_owner: '' })).toHaveLength(60);
});
