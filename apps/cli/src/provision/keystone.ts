import { ServiceSession, SessionOptions } from '@deuteron/platform/identity';
import { StartupError, type Config } from '@deuteron/platform/runtime';

const ADMIN = { name: 'Keystone', section: 'keystone_admin', type: 'identity' };
const ACCOUNT_SECTIONS = ['keystone_authtoken', 'nova', 'placement', 'designate', 'ironic'];
/** Nova takes events from an administrator, and a service token needs the second. */
const ROLES = ['admin', 'service'];

type Bodies<T> = Partial<Record<string, T>>;

class Keystone {
  readonly #session: ServiceSession;

  /** It calls Keystone where it signs in, since a new cloud's public endpoint may not answer yet. */
  constructor(config: Config) {
    const { auth_url } = config.get(SessionOptions, ADMIN.section);
    if (!auth_url)
      throw new StartupError(`[${ADMIN.section}] needs auth_type, auth_url and an administrator's account`);
    this.#session = new ServiceSession(config, ADMIN, auth_url);
  }

  async call(method: 'GET' | 'POST' | 'PUT', path: string, body?: object): Promise<unknown> {
    const reply = await this.#session.request(method, path, { body });
    if (reply.status < 300) return reply.body;
    throw new StartupError(`Keystone answered ${reply.status} to ${method} ${path}: ${JSON.stringify(reply.body)}`);
  }

  /** The id of the object with these `keys`, which is created with `rest` if there is none. */
  async ensure(kind: string, keys: Record<string, string>, rest: object = {}): Promise<string> {
    const listed = (await this.call('GET', `/${kind}s?${new URLSearchParams(keys).toString()}`)) as Bodies<
      { id: string }[]
    >;
    const found = listed[`${kind}s`]?.[0];
    if (found) return found.id;
    const created = (await this.call('POST', `/${kind}s`, { [kind]: { ...keys, ...rest } })) as Bodies<{ id: string }>;
    const id = created[kind]?.id;
    if (!id) throw new StartupError(`Keystone's reply has no ${kind}; check [${ADMIN.section}] auth_url`);
    return id;
  }

  /** Regions cannot be listed by id. */
  async ensureRegion(id: string): Promise<void> {
    const { status } = await this.#session.request('GET', `/regions/${encodeURIComponent(id)}`);
    if (status === 404) await this.call('POST', '/regions', { region: { id } });
  }

  close(): Promise<void> {
    return this.#session.close();
  }
}

async function provisionUser(keystone: Keystone, section: string, account: SessionOptions): Promise<void> {
  const { username, password, project_name } = account;
  if (!username || !password) return;
  if (!project_name) throw new StartupError(`[${section}] needs project_name for its user to be created`);

  async function domainOf(of: 'user' | 'project'): Promise<string> {
    const id = account[`${of}_domain_id`] ?? (account[`${of}_domain_name`] ? undefined : account.default_domain_id);
    const name = account[`${of}_domain_name`] ?? account.default_domain_name;
    if (id) return id;
    if (!name) throw new StartupError(`[${section}] needs ${of}_domain_name for its user to be created`);
    return keystone.ensure('domain', { name });
  }

  const project = await keystone.ensure('project', { name: project_name, domain_id: await domainOf('project') });
  const user = await keystone.ensure('user', { name: username, domain_id: await domainOf('user') }, { password });
  for (const name of ROLES)
    await keystone.call('PUT', `/projects/${project}/users/${user}/roles/${await keystone.ensure('role', { name })}`);
  console.log(`The user ${username} of [${section}] exists, with the roles ${ROLES.join(' and ')} on ${project_name}.`);
}

export async function provisionUsers(config: Config): Promise<void> {
  const keystone = new Keystone(config);
  try {
    for (const section of ACCOUNT_SECTIONS) await provisionUser(keystone, section, config.get(SessionOptions, section));
  } finally {
    await keystone.close();
  }
}

export async function provisionEndpoints(config: Config, urls: { public: string; internal?: string }): Promise<void> {
  const { region_name: region } = config.get(SessionOptions, 'keystone_authtoken');
  if (!region) throw new StartupError('[keystone_authtoken] needs region_name for the endpoints to be created');
  const { public: outside, internal = outside } = urls;
  const wrong = [outside, internal].find((url) => !/^https?:\/\//.test(url) || !URL.canParse(url));
  if (wrong !== undefined) throw new StartupError(`${wrong} is not an http or https URL`);

  const keystone = new Keystone(config);
  try {
    await keystone.ensureRegion(region);
    const service_id = await keystone.ensure('service', { type: 'network' }, { name: 'neutron' });
    for (const [name, url] of Object.entries({ public: outside, internal, admin: internal }))
      await keystone.ensure('endpoint', { service_id, interface: name, region_id: region }, { url });
  } finally {
    await keystone.close();
  }
  console.log(`The catalog has the network service's endpoints in ${region}.`);
}
