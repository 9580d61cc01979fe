import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { defineService, ServiceFailed, ServiceSession } from '@deuteron/platform/identity';
import { Config, newRequestId, StartupError, withRequestId } from '@deuteron/platform/runtime';
import { eventually, freshFolder, Keystone, Nova, run, toIni } from '@deuteron/testing';

const NOVA = defineService({ name: 'Nova', section: 'nova', type: 'compute' });
const keystone = new Keystone();
const nova = new Nova(keystone);
const opened = [];

beforeAll(() => Promise.all([keystone.start(), nova.start()]));
beforeEach(() => {
  keystone.catalog.compute = `${nova.url}/`;
  keystone.requests.length = nova.requests.length = 0;
});
afterAll(() => Promise.all([keystone.stop(), nova.stop(), ...opened.map((session) => session.close())]));

function openWith(sections) {
  opened.push(new ServiceSession(Config.fromText(toIni(sections)), NOVA));
  return opened.at(-1);
}
const open = (options = {}) => openWith({ nova: { ...keystone.account('nova'), ...options } });
const notify = (session, more = {}) =>
  session.request('POST', '/os-server-external-events', { body: { events: [] }, ...more });
const signIns = () => keystone.requests.filter(({ method }) => method === 'POST').map(({ body }) => body.auth);

describe('signing in', () => {
  it('happens once, and calls go to the endpoint in the catalog with the request id', async () => {
    const [session, id] = [
      open({ auth_url: `${keystone.origin}/`, endpoint_type: 'internalURL', endpoint_override: '' }),
      newRequestId(),
    ];
    const replies = await withRequestId(id, () => Promise.all([notify(session), notify(session)]));

    expect(replies).toMatchObject([{ status: 200, body: { events: [] } }, { status: 200 }]);
    expect(signIns()).toMatchObject([{ scope: { project: { name: 'service', domain: { name: 'Default' } } } }]);
    expect(nova.requests[0].headers['x-openstack-request-id']).toBe(id);
  });

  it('happens again when the service refuses the token', async () => {
    const session = open();
    await notify(session);
    keystone.revoke(nova.requests[0].headers['x-auth-token']);

    expect((await notify(session)).status).toBe(200);
    expect(signIns()).toHaveLength(2);
    await nova.whileFailing(401, () => expect(notify(session)).rejects.toThrow(/401 to the credentials in \[nova\]/));
  });

  it('takes credentials from auth_section', async () => {
    const session = openWith({ nova: { auth_section: 'shared' }, shared: keystone.account('robot') });

    expect((await notify(session)).status).toBe(200);
    expect(signIns()[0].identity.password.user.name).toBe('robot');
  });

  it("takes nothing else from auth_section, whose endpoint and region are another service's", async () => {
    const others = { endpoint_override: keystone.origin, region_name: 'elsewhere', interface: 'nowhere' };
    const session = openWith({ nova: { auth_section: 'shared' }, shared: { ...keystone.account('robot'), ...others } });

    expect((await notify(session)).status).toBe(200);
    expect(nova.requests).toHaveLength(1);
  });

  it.each([
    () => ({ nova: { auth_section: 'open' }, open: { auth_type: 'none', endpoint: nova.url } }),
    () => ({ nova: { auth_type: 'noauth', auth_section: nova.url } }),
  ])('finds the endpoint through auth_section where nobody signs in (%#)', async (sections) => {
    expect((await notify(openWith(sections()), { token: 'stale' })).status).toBe(401);
    expect(nova.requests).toHaveLength(1);
  });

  it('presents an application credential, and names the section when Keystone refuses it', async () => {
    const session = open({
      auth_type: 'v3applicationcredential',
      application_credential_id: 'ac',
      application_credential_secret: 's',
    });

    for (let call = 0; call < 3; call++)
      await expect(notify(session)).rejects.toThrow(/check the credentials in \[nova\]/);
    expect(signIns()[0]).toEqual({
      identity: { methods: ['application_credential'], application_credential: { id: 'ac', secret: 's' } },
    });
  });

  it("is left out with auth_type none, or a user's own token", async () => {
    const token = keystone.issue({ name: 'alice', roles: [] });

    expect(
      (await openWith({ nova: { auth_type: 'none', endpoint: keystone.origin } }).request('GET', '/v3')).status,
    ).toBe(200);
    expect((await notify(open({ endpoint_override: nova.url }), { token })).status).toBe(200);
    expect((await notify(open({ endpoint_override: nova.url }), { token: 'stale' })).status).toBe(401);
    expect(signIns()).toEqual([]);
  });
});

describe('configuration', () => {
  it('may be absent', () => {
    expect([openWith({}).configured, openWith({ nova: { auth_type: '' } }).configured, open().configured]).toEqual([
      false,
      false,
      true,
    ]);
  });

  it.each([
    [{ password: '' }, /\[nova\] auth_type = password needs password/],
    [{ user_domain_name: undefined }, /needs user_domain_name or user_domain_id/],
    [{ auth_url: 'keystone:5000' }, /auth_url must be an http/],
    [{ auth_type: 'v3kerberos' }, /auth_type must be one of/],
    [{ auth_type: undefined }, /no auth_type/],
    [{ auth_section: 'misspelt' }, /\[misspelt\], which has no auth_type/],
    [{ auth_type: 'none' }, /needs endpoint_override/],
    [{ cafile: '/nonexistent/ca.pem' }, /cafile = \/nonexistent\/ca.pem.*ENOENT/],
  ])('is refused with %j', (options, message) => {
    expect(() => open(options)).toThrow(StartupError);
    expect(() => open(options)).toThrow(message);
  });

  it('is blamed when the catalog lacks the endpoint, and one registered later is found', async () => {
    await expect(notify(open({ region_name: 'Mars' }))).rejects.toThrow(/no public compute endpoint in region Mars/);

    const session = open();
    delete keystone.catalog.compute;
    await expect(notify(session)).rejects.toThrow(/catalog has no/);
    keystone.catalog.compute = nova.url;
    await eventually(async () => expect((await notify(session)).status).toBe(200));
  });
});

describe('an outage', () => {
  it('ends a call at its deadline', async () => {
    const session = open();
    await notify(session);

    await nova.whilePaused(() =>
      expect(notify(session, { timeoutMs: 50 })).rejects.toThrow('Nova is unavailable: no answer in time'),
    );
  });

  it('opens the breaker, which closes when the service is back', async () => {
    const session = open();
    await nova.whileFailing(503, async () => {
      for (let call = 0; call < 30; call++)
        await expect(notify(session)).rejects.toThrow('Nova is unavailable: it answered 503');
    });

    expect(nova.requests.length).toBeLessThan(15);
    await eventually(async () => expect((await notify(session)).status).toBe(200));
  });

  it('is not made of requests that the service rejects or fails on', async () => {
    const session = open();
    for (let call = 0; call < 10; call++) {
      await nova.whileFailing(500, () => expect(notify(session)).rejects.toThrow(ServiceFailed));
      expect((await session.request('GET', '/nothing')).status).toBe(404);
    }

    expect(nova.requests).toHaveLength(20);
  });

  it("in Keystone is never blamed on the caller's request", async () => {
    await keystone.whileFailing(500, () =>
      expect(notify(open())).rejects.toMatchObject({ name: 'Unavailable', dependency: 'Keystone' }),
    );
  });
});

describe('TLS', () => {
  let file, server;

  beforeAll(async () => {
    const folder = await freshFolder({ 'empty.pem': '' });
    file = (name) => join(folder.path, name);
    for (const name of ['server', 'client', 'stranger']) {
      const request =
        'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -addext subjectAltName=IP:127.0.0.1';
      await run('openssl', [
        ...request.split(' '),
        '-subj',
        `/CN=${name}`,
        '-keyout',
        file(`${name}.key`),
        '-out',
        file(`${name}.pem`),
      ]);
    }
    const [key, cert, ca] = ['server.key', 'server.pem', 'client.pem'].map((name) => readFileSync(file(name)));
    server = createServer({ key, cert, ca, requestCert: true }, (request, response) =>
      response.end(`${request.socket.remotePort}`),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
  });
  afterAll(() => server.close().closeAllConnections());

  const secure = (client, options) =>
    open({
      endpoint_override: `https://127.0.0.1:${server.address().port}`,
      certfile: file(`${client}.pem`),
      keyfile: file(`${client}.key`),
      ...options,
    });

  it('works with the right certificates on both sides, over connections that are kept', async () => {
    const session = secure('client', { cafile: file('server.pem') });
    const clientPorts = new Set();
    for (let call = 0; call < 6; call++) clientPorts.add((await session.request('GET', '/')).body);

    expect(clientPorts.size).toBeLessThanOrEqual(2);
  });

  it('refuses a server that another authority signed, unless insecure', async () => {
    await expect(secure('client', { cafile: file('stranger.pem') }).request('GET', '/')).rejects.toThrow(
      /self.signed certificate/,
    );
    await expect(secure('client').request('GET', '/')).rejects.toThrow(/self.signed certificate/);
    expect((await secure('client', { insecure: true }).request('GET', '/')).status).toBe(200);
  });

  it('is refused with the wrong client certificate', async () => {
    await expect(secure('stranger', { cafile: file('server.pem') }).request('GET', '/')).rejects.toThrow(
      /Nova is unavailable/,
    );
  });

  it('does not start with an empty cafile or the wrong key', () => {
    expect(() => secure('client', { cafile: file('empty.pem') })).toThrow(/\[nova\] cannot use cafile/);
    expect(() => secure('client', { keyfile: file('stranger.key') })).toThrow(/key values mismatch/);
  });
});
