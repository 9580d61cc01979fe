import { readFile } from 'node:fs/promises';
import { eventually, run, startCloud } from '@deuteron/testing';
import { RawClient } from './raw-client.ts';

const MIB = 2 ** 20;
const AT_ONCE = 32;
const PROJECT_SHARE = 24;

// The gateway runs with the heap limit that it has in a deployment. The second one has no patience with its clients.
const cloud = await startCloud({
  chassis: [],
  services: ['api-gateway', 'ovn-translator'],
  direct: false,
  config: { deuteron: { max_concurrent_requests: AT_ONCE, request_timeout: 60, ovn_timeout: 60 } },
});
const impatient = await cloud.addService('api-gateway', {
  deuteron: { request_timeout: 1, stalled_client_timeout: 2, max_connections: 20, max_concurrent_requests: 1000 },
});

const times = (length, make) => Array.from({ length }, (_, index) => make(index));

/** The most memory that the gateway has had so far. */
async function peakMib(): Promise<number> {
  const status = await readFile(`/proc/${cloud.service('api-gateway').pid}/status`, 'utf8');
  return Number(/VmHWM:\s*(\d+)/.exec(status)[1]) / 1024;
}

function clients(count: number, url: string) {
  const all = times(count, () => new RawClient(url));
  return Object.assign(all, { [Symbol.dispose]: () => all.forEach(({ socket }) => socket.destroy()) });
}

describe('a body of 50 MB', () => {
  const body = Buffer.alloc(50 * MIB, ' ');

  it('is refused before it is sent, and a client that only then reads still gets the reason', async () => {
    using client = new RawClient(cloud.url);

    await client.sendHead('POST /v2.0/networks', { 'content-length': body.length });

    expect(await client.status()).toBe(413);
    await client.send(body);
    expect(client.received).toMatch(/HTTPRequestEntityTooLarge.*2097152 bytes.*max_body_bytes/);
  });

  it('is refused on the way, and not kept, if its size is not declared', async () => {
    const before = await peakMib();

    for (let count = 0; count < 8; count++) {
      using client = new RawClient(cloud.url);
      await client.sendHead('POST /v2.0/networks', { 'transfer-encoding': 'chunked' });
      await client.send(`${body.length.toString(16)}\r\n`);
      await client.send(body);
      expect(await client.status()).toBe(413);
    }

    expect(await peakMib()).toBeLessThan(before + 150);
  });
});

it.each([
  ['lists', `{"network":${'['.repeat(100_000)}${']'.repeat(100_000)}}`],
  ['objects', `${'{"network":'.repeat(100_000)}{}${'}'.repeat(100_000)}`],
])('refuses 100,000 levels of %s', async (_, body) => {
  expect(await cloud.member().request('POST', 'networks', { body })).toFailWith(400, 'HTTPBadRequest', '32 levels');
});

it('refuses a bulk of 100,000, and takes one of 1,000', async () => {
  const alice = cloud.member('alice');
  const scopes = (count) => alice.addressScopes.createMany(times(count, () => ({ ip_version: 4 })));

  await expect(scopes(100_000)).rejects.toFailWith(400, 'HTTPBadRequest', '1000');

  expect(await alice.addressScopes.list()).toEqual([]);
  expect(await scopes(1000)).toHaveLength(1000);
});

describe('a slow client', () => {
  it('is cut off if it is silent, and gets 408 if it dribbles its headers or its body', async () => {
    using slow = clients(3, impatient.url);
    const [, inHeaders, inBody] = slow;
    await inHeaders.send('POST /v2.0/networks HTTP/1.1\r\nx-slow: ');
    await inBody.sendHead('POST /v2.0/networks', { 'content-length': 100_000 });

    const dribble = setInterval(() => [inHeaders, inBody].forEach(({ socket }) => socket.write('a')), 50);
    await Promise.all(slow.map(({ closed }) => closed));
    clearInterval(dribble);

    expect([await inHeaders.status(), await inBody.status()]).toEqual([408, 408]);
  });

  it('is cut off if it does not read its answers', async () => {
    using client = new RawClient(impatient.url);
    const headers = { 'x-auth-token': cloud.member().token };
    await Promise.all(times(600, () => client.sendHead('GET /v2.0/extensions', headers)));
    client.socket.pause();
    const serverSide = () => run('ss', ['-Htnp', `dport = :${client.socket.localPort}`]);

    await eventually(async () => expect(await serverSide()).toContain(`pid=${impatient.pid},`));
    await eventually(async () => expect(await serverSide()).not.toContain(`pid=${impatient.pid},`));
  });

  it("takes no other request's place", async () => {
    using slow = clients(4 * AT_ONCE, cloud.url);

    await Promise.all(slow.map((client) => client.sendHead('POST /v2.0/networks', { 'content-length': 100 })));

    expect(await cloud.member().networks.create()).toHaveProperty('id');
  });
});

describe('more load than it can take', () => {
  it('closes the connections past its limit', async () => {
    using crowd = clients(30, impatient.url);

    await Promise.allSettled(crowd.map((client) => client.sendHead('GET /', {})));

    await eventually(() => expect(crowd.every(({ received, socket }) => received || socket.closed)).toBe(true));
    const served = crowd.filter(({ received }) => received.startsWith('HTTP/1.1 200'));
    expect(served.length).toBeGreaterThan(0);
    expect(served.length).toBeLessThanOrEqual(20);
  });

  it("holds only so many of a project's large bodies, and serves its small ones and others' large ones meanwhile", async () => {
    const alice = cloud.member('alice');
    const large = `{"network": {}${' '.repeat(2 * MIB - 100)}}`;
    const before = await peakMib();
    {
      using flood = clients(200, cloud.url);
      for (const client of flood) {
        await client.sendHead('POST /v2.0/networks', { 'content-length': 2 * MIB, 'x-auth-token': alice.token });
        await client.send(large);
      }

      const refused = () => flood.filter(({ received }) => /^HTTP\/1.1 503.*retry-after: \d/s.test(received));
      await eventually(() => expect(refused().length).toBeGreaterThanOrEqual(200 - 12));
      await cloud.member('bob').send('POST', 'networks', { body: large });
      expect(await alice.networks.create()).toHaveProperty('id');
      expect(await peakMib()).toBeLessThan(before + 200);
    }

    await eventually(() => alice.send('POST', 'networks', { body: large }));
  });

  it('answers 503 with Retry-After without waiting for the requests in hand, and stores nothing for it', async () => {
    const alice = cloud.member('alice');
    const network = await alice.networks.create();
    const refusals = [];

    const replies = await cloud.service('ovn-translator').whilePaused(async () => {
      const requests = times(200, async () => {
        const reply = await alice.request('POST', 'ports', { body: { port: { network_id: network.id } } });
        if (reply.status !== 201) refusals.push(reply);
      });
      await eventually(() => expect(refusals).toHaveLength(200 - PROJECT_SHARE));
      await expect(cloud.member('carol', alice).networks.list()).rejects.toFailWith(503, 'ServiceUnavailable', 'share');
      expect(await cloud.member('bob').ports.list()).toEqual([]);
      return requests;
    });
    await Promise.all(replies);

    expect(new Set(refusals.map(({ status, headers }) => `${status} ${headers['retry-after']}`))).toEqual(
      new Set(['503 2']),
    );
    expect(await alice.ports.list({ device_owner: '' })).toHaveLength(PROJECT_SHARE);
  });
});
