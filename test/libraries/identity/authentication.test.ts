import { createAuthenticator, Unauthenticated } from '@deuteron/platform/identity';
import { Config, Unavailable } from '@deuteron/platform/runtime';
import { eventually, Keystone, toIni } from '@deuteron/testing';

/** Can say more about a token than the stand-in issues. */
class FullerKeystone extends Keystone {
  extras = new Map();

  answer(request) {
    const answer = super.answer(request);
    Object.assign(answer.body?.token ?? {}, this.extras.get(request.headers['x-subject-token']));
    return answer;
  }
}

const keystone = new FullerKeystone();
const opened = [];
beforeAll(() => keystone.start());
afterAll(() => Promise.all([keystone.stop(), ...opened.map((authenticator) => authenticator.close())]));

function open(options = {}, sections = {}) {
  const ini = toIni({ keystone_authtoken: { ...keystone.account('neutron'), ...options }, ...sections });
  opened.push(createAuthenticator(Config.fromText(ini)));
  return opened.at(-1);
}

const member = (identity = {}) => keystone.issue({ name: 'alice', roles: ['member'], projectId: 'blue', ...identity });
const as = (token, service) => ({ 'x-auth-token': token, 'x-service-token': service });

describe('under Keystone', () => {
  it("believes the token, and none of the client's identity headers", async () => {
    const claims = {
      'x-roles': 'admin',
      'x-project-id': 'red',
      'x-service-roles': 'service',
      'x-identity-status': 'Confirmed',
    };
    const credentials = await open().authenticate({ ...claims, ...as(member()) });

    expect(credentials).toMatchObject({ user_name: 'alice', project_id: 'blue', roles: ['member'] });
    expect(credentials.service_roles).toBeUndefined();
    await expect(open().authenticate(claims)).rejects.toThrow(Unauthenticated);
  });

  it('tells the scopes apart', async () => {
    const scoped = (scope) => open().authenticate(as(member({ scope })));
    expect(await scoped('system')).toMatchObject({ system_scope: 'all', domain_id: undefined, project_id: undefined });
    expect(await scoped('domain')).toMatchObject({ system_scope: undefined, domain_id: 'default' });
    expect(await scoped('project')).toMatchObject({ domain_id: undefined, project_domain_id: 'default' });
  });

  it.each([undefined, ' ', 'unknown', 'two words', 'caf\u00e9', 'x'.repeat(9000)])(
    'challenges a bad token (case %#)',
    async (token) => {
      await expect(
        open({ www_authenticate_uri: 'https://id.example/v3' }).authenticate(as(token)),
      ).rejects.toMatchObject({
        name: 'Unauthenticated',
        wwwAuthenticate: 'Keystone uri="https://id.example/v3"',
      });
    },
  );

  it('asks once for many requests, and gives them all the same credentials', async () => {
    const [authenticator, token] = [open(), member()];
    const together = await Promise.all(Array.from({ length: 20 }, () => authenticator.authenticate(as(token))));

    expect(new Set([...together, await authenticator.authenticate(as(token))]).size).toBe(1);
    expect(keystone.validationsOf(token)).toBe(1);
  });

  it('forgets the least recently used token when the cache is full', async () => {
    const authenticator = open({}, { deuteron: { token_cache_size: 2 } });
    const [a, b, c] = [member(), member(), member()];
    for (const token of [a, b, a, c, a, b]) await authenticator.authenticate(as(token));

    expect([a, b, c].map((token) => keystone.validationsOf(token))).toEqual([1, 2, 1]);
  });

  it.each([1, -1])('notices a revocation with token_cache_time = %d', async (token_cache_time) => {
    const [authenticator, token] = [open({ token_cache_time }), member()];
    await authenticator.authenticate(as(token));
    keystone.revoke(token);

    await eventually(() => expect(authenticator.authenticate(as(token))).rejects.toThrow(Unauthenticated));
  });

  it('refuses a token that has expired, cached or not, unless a service vouches for it', async () => {
    const [authenticator, token] = [open(), member()];
    keystone.extras.set(token, { expires_at: '2020-01-01T00:00:00.000000Z' });

    await expect(authenticator.authenticate(as(token, member({ roles: ['service'] })))).resolves.toBeDefined();
    await expect(authenticator.authenticate(as(token))).rejects.toThrow(/expired/);
    await expect(open({ service_token_roles_required: false }).authenticate(as(token, member()))).rejects.toThrow(
      /expired/,
    );
  });

  it("adds a service token's identity beside the user's, and only a real service's", async () => {
    const [authenticator, token] = [open(), member()];
    const nova = member({ userId: 'nova', roles: ['service'] });
    const delegated = await authenticator.authenticate(as(token, nova));

    expect(delegated).toMatchObject({ roles: ['member'], service_roles: ['service'], service_user_id: 'nova' });
    expect(await authenticator.authenticate(as(token, nova))).toBe(delegated);
    expect((await authenticator.authenticate(as(token))).service_roles).toBeUndefined();
    await expect(authenticator.authenticate(as(token, member()))).rejects.toThrow(/service role/);
    await expect(authenticator.authenticate(as(token, 'unknown'))).rejects.toThrow(/X-Service-Token is invalid/);
    await expect(authenticator.authenticate(as(undefined, nova))).rejects.toThrow(/needs a Keystone token/);
  });

  it('holds an application credential to its access rules', async () => {
    const [authenticator, token] = [open({ service_type: 'network' }), member()];
    const access_rules = [{ service: 'network', method: 'GET', path: '/v2.0/ports/*' }];
    keystone.extras.set(token, { application_credential: { access_rules } });
    const show = { method: 'GET', path: '/v2.0/ports/1' };

    await expect(authenticator.authenticate(as(token), show)).resolves.toMatchObject({ project_id: 'blue' });
    await expect(authenticator.authenticate(as(token), { ...show, method: 'DELETE' })).rejects.toThrow(/access rules/);
    await expect(authenticator.authenticate(as(token))).rejects.toThrow(/access rules/);
    await expect(open().authenticate(as(token), show)).rejects.toThrow(/service_type/);
  });

  it.each([
    ['is stopped', (action) => keystone.whileStopped(action)],
    ['hangs', (action) => keystone.whilePaused(action)],
    ['fails', (action) => keystone.whileFailing(500, action)],
    ['refuses our own user', (action) => keystone.whileFailing(401, action)],
  ])('keeps cached tokens working while Keystone %s', async (_, during) => {
    const [authenticator, known, fresh] = [open({ http_connect_timeout: 1 }), member(), member()];
    await eventually(() => authenticator.authenticate(as(known)));

    await during(async () => {
      await expect(authenticator.authenticate(as(fresh))).rejects.toThrow(Unavailable);
      await expect(authenticator.authenticate(as(known))).resolves.toMatchObject({ project_id: 'blue' });
    });

    await eventually(() => authenticator.authenticate(as(fresh)));
  });

  it('does not start without a way to reach Keystone', () => {
    expect(() => createAuthenticator(Config.fromText(''))).toThrow(/\[keystone_authtoken\].*noauth/);
    expect(() => open({}, { DEFAULT: { auth_strategy: 'http_basic' } })).toThrow(/auth_strategy/);
  });
});

describe('under noauth', () => {
  const authenticator = createAuthenticator(Config.fromText('[DEFAULT]\nauth_strategy = noauth'));

  it('makes anyone an administrator with a project to create things in', async () => {
    const credentials = await authenticator.authenticate({});

    expect(credentials).toMatchObject({ project_id: 'fake_project_id', roles: ['admin', 'member', 'reader'] });
    expect(await authenticator.authenticate(as('ignored'))).toBe(credentials);
  });

  it('lets a client choose its project and roles', async () => {
    const chosen = await authenticator.authenticate({ 'x-project-id': 'blue', 'x-roles': 'member, reader' });

    expect(chosen).toMatchObject({ project_id: 'blue', roles: ['member', 'reader'] });
    await expect(authenticator.authenticate({ 'x-project-id': 'x'.repeat(256) })).rejects.toThrow(/longer than 255/);
  });
});
