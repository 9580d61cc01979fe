/** Really connects to each server that the services need. */
import { NovaNotificationOptions } from '@deuteron/integrations/nova';
import { openNorthbound, openSouthbound, OvnConnectionOptions } from '@deuteron/ovn-schema';
import { sql, uncheckedQuery, type Session } from '@deuteron/platform/database';
import { AuthStrategyOptions, KEYSTONE, ServiceFailed, ServiceSession } from '@deuteron/platform/identity';
import { BusOptions, NotificationOptions, probeBrokers } from '@deuteron/platform/messaging';
import type { Config } from '@deuteron/platform/runtime';
import { listing, ok, type Outcome } from './outcome.js';

const OVSDB_MS = 10_000;

/** Checks the servers, and remembers the links that are not encrypted. */
export class Servers {
  readonly #plain: string[] = [];

  constructor(private readonly config: Config) {}

  async noteDatabase(session: Session): Promise<void> {
    const cipher = await session.row(uncheckedQuery<{ Value: string }>(sql`SHOW SESSION STATUS LIKE 'Ssl_cipher'`));
    if (!cipher?.Value) this.#plain.push('The database');
  }

  async rabbitMq(): Promise<Outcome> {
    const { config } = this;
    const sources = [BusOptions, ...(config.get(NotificationOptions).transport_url ? [NotificationOptions] : [])];
    const clusters = await Promise.all(sources.map((source) => probeBrokers(config, source)));
    const brokers = clusters.flat();
    this.#plain.push(...brokers.flatMap(({ address, encrypted }) => (encrypted ? [] : `RabbitMQ at ${address}`)));
    return listing(
      clusters.some((cluster) => cluster.every(({ failure }) => failure !== undefined)) ? 'failure' : 'warning',
      brokers.flatMap(({ address, failure }) => (failure === undefined ? [] : `${address}: ${failure}`)),
      'These brokers cannot be used.',
      `It accepts the credentials at ${brokers.map(({ address }) => address).join(', ')}.`,
    );
  }

  async keystone(): Promise<Outcome> {
    if (this.config.get(AuthStrategyOptions).auth_strategy === 'noauth')
      return {
        verdict: 'note',
        details: 'It is not used: with auth_strategy = noauth, anyone may act as an administrator.',
      };
    return this.#reach(new ServiceSession(this.config, KEYSTONE), KEYSTONE.name);
  }

  async nova(): Promise<Outcome> {
    if (!this.config.get(NovaNotificationOptions).notify_nova_on_port_status_changes)
      return {
        verdict: 'note',
        details: 'It will not hear that ports are plugged: notify_nova_on_port_status_changes is off.',
      };
    const session = new ServiceSession(this.config, { name: 'Nova', section: 'nova', type: 'compute' });
    if (session.configured) return this.#reach(session, 'Nova');
    return { verdict: 'warning', details: '[nova] has no credentials, so Nova will not hear that ports are plugged.' };
  }

  async ovsdb(database: 'nb' | 'sb'): Promise<Outcome> {
    const { config } = this;
    const endpoints = config.get(OvnConnectionOptions)[`ovn_${database}_connection`];
    this.#plain.push(...endpoints.filter((each) => each.startsWith('tcp:')).map((each) => `OVN at ${each}`));
    const client =
      database === 'nb'
        ? openNorthbound(config, { NB_Global: { columns: ['nb_cfg'] } })
        : openSouthbound(config, { SB_Global: { columns: ['nb_cfg'] } });
    client.start();
    try {
      await client.whenReady(OVSDB_MS);
      return ok(`It answers at ${client.endpoint ?? ''}.`);
    } finally {
      await client.stop();
    }
  }

  /** For after the other checks. */
  encryption(): Outcome {
    const links = [...new Set(this.#plain)].sort();
    return listing('note', links, 'These links are not encrypted.', 'Every link that was made is encrypted.');
  }

  async #reach(session: ServiceSession, name: string): Promise<Outcome> {
    try {
      const url = await session.locate();
      if (session.authUrl?.startsWith('http:')) this.#plain.push(`Keystone at ${new URL(session.authUrl).origin}`);
      if (url.startsWith('http:')) this.#plain.push(`${name} at ${new URL(url).origin}`);
      // Any answer but a refusal of the token, or a proxy's report of an outage, shows that it is there.
      await session.request('GET', '/').catch((error: unknown) => {
        if (!(error instanceof ServiceFailed)) throw error;
      });
      return ok(`Signing in works, and it answers at ${url}.`);
    } finally {
      await session.close();
    }
  }
}
