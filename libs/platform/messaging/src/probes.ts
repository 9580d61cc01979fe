/** Questions to the brokers that declare and publish nothing. */
import { messageOf, type Config, type OptionsClass } from '@deuteron/platform/runtime';
import type { Options } from 'amqplib';
import { Link } from './link.js';
import { BusOptions } from './options.js';
import { brokerSettings, type BrokerSettings } from './settings.js';

export interface BrokerProbe {
  readonly address: string;
  readonly encrypted: boolean;
  /** Why it cannot be used, if it cannot. */
  readonly failure?: string;
}

async function withLink<T>(address: Options.Connect, { socket }: BrokerSettings, job: (link: Link) => Promise<T>) {
  const link = await Link.open(address, socket, new AbortController().signal);
  return link.within(job(link)).finally(() => link.close());
}

/** Signs in to each broker of a transport URL. */
export function probeBrokers(config: Config, source: OptionsClass<{ transport_url?: string }>): Promise<BrokerProbe[]> {
  const settings = brokerSettings(config, source);
  return Promise.all(
    settings.addresses.map(async (address) => ({
      address: `${address.hostname ?? ''}:${address.port ?? ''}`,
      encrypted: settings.rabbit.ssl,
      failure: await withLink(address, settings, () => Promise.resolve(undefined)).catch(messageOf),
    })),
  );
}

/** How many read a queue. Undefined if there is no such queue, or the first broker that answers cannot say. */
export async function consumersOf(config: Config, queue: string): Promise<number | undefined> {
  const settings = brokerSettings(config, BusOptions);
  const ask = ({ channel }: Link) =>
    channel.checkQueue(queue).then(
      ({ consumerCount }) => consumerCount,
      () => undefined,
    );
  return Promise.any(settings.addresses.map((address) => withLink(address, settings, ask))).catch(() => undefined);
}
