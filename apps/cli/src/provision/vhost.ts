import { ServiceSession } from '@deuteron/platform/identity';
import { BusOptions, parseTransportUrl } from '@deuteron/platform/messaging';
import { messageOf, StartupError, type Config } from '@deuteron/platform/runtime';
import { administratorIn } from './administrator.js';

const MANAGEMENT = { name: "RabbitMQ's management API", section: 'rabbitmq_admin', type: 'rabbitmq' };

function transportOf(config: Config) {
  try {
    return parseTransportUrl(config.get(BusOptions).transport_url);
  } catch (error) {
    throw config.invalid(BusOptions, 'transport_url', `cannot be used: ${messageOf(error)}`);
  }
}

export async function provisionVhost(config: Config): Promise<void> {
  const { brokers, vhost } = transportOf(config);
  const admin = administratorIn(config, MANAGEMENT.section);
  const headers = { authorization: `Basic ${Buffer.from(`${admin.username}:${admin.password}`).toString('base64')}` };
  const withoutKeystone = {
    section: MANAGEMENT.section,
    name: 'auth_type',
    text: 'none',
    origin: 'deuteron provision',
  };
  const session = new ServiceSession(config.with([withoutKeystone]), MANAGEMENT);

  async function ensure(names: string[], body: object): Promise<void> {
    const path = `/api/${names.map(encodeURIComponent).join('/')}`;
    let reply = await session.request('GET', path, { headers });
    if (reply.status === 404) reply = await session.request('PUT', path, { headers, body });
    if (reply.status >= 300)
      throw new StartupError(`${MANAGEMENT.name} answered ${reply.status} for ${path}: ${JSON.stringify(reply.body)}`);
  }

  const passwords = new Map(brokers.map(({ username, password }) => [username, password]));
  try {
    await ensure(['vhosts', vhost], {});
    for (const [username, password] of passwords) {
      await ensure(['users', username], { password, tags: '' });
      await ensure(['permissions', vhost, username], { configure: '.*', write: '.*', read: '.*' });
      console.log(`The vhost ${vhost} exists, and ${username} may use it.`);
    }
  } finally {
    await session.close();
  }
}
