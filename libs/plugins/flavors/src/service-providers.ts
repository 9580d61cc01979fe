import { PluginBackends, type ServiceDriver } from '@deuteron/core/extensions';
import { OLD_ANYONE, replacing } from '@deuteron/core/resources';
import type { Session } from '@deuteron/platform/database';
import {
  bool,
  defineResource,
  HandlesResource,
  notFound,
  queryInMemory,
  text,
  type Query,
  type ResourceHandler,
  type View,
} from '@deuteron/platform/rest';
import { Config, MultiOption, Section } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';

@Section('service_providers')
export class ServiceProviderOptions {
  @MultiOption('A provider, as <service type>:<name>:<driver>[:default].')
  service_provider: string[] = [];
}

export type ServiceType = ServiceDriver['serviceType'];

const serviceProviders = defineResource({
  singular: 'service_provider',
  plural: 'service_providers',
  path: 'service-providers',
  key: 'service_type',
  reads: 'list',
  notFound: notFound('ServiceProviderNotFound', 'Service provider'),
  attributes: {
    service_type: { type: text(), filter: true, sort: true },
    name: { type: text(), filter: true, sort: true },
    default: { type: bool(), filter: true, sort: true },
    driver: { type: text(), shown: 'never' },
  },
  rules: { get_service_provider: replacing(OLD_ANYONE, 'role:reader') },
});

export type ServiceProvider = Required<View<typeof serviceProviders>>;

/** A driver that we lack stops the start. Lines for other services, such as a load balancer, are not ours to read. */
function providersOf(config: Config, drivers: readonly ServiceDriver[]): ServiceProvider[] {
  const own = config
    .get(ServiceProviderOptions)
    .service_provider.map((line) => line.split(':').map((part) => part.trim()))
    .filter(([type]) => drivers.some(({ serviceType }) => serviceType === type));
  const known = drivers.map(({ driver }) => driver);
  const foreign = own.find(([, , named = '']) => !known.includes(named));
  if (foreign)
    throw config.invalid(
      ServiceProviderOptions,
      'service_provider',
      `names ${foreign.join(':')}; only ${known.join(', ')} ${known.length > 1 ? 'are' : 'is'} implemented`,
    );
  return drivers.map(({ serviceType, name, driver }) => {
    const [, givenName, , mark] = own.find(([, , named]) => named === driver) ?? [];
    return {
      service_type: serviceType,
      driver,
      name: givenName?.toLowerCase() ?? name,
      default: drivers.length === 1 || mark === 'default',
    };
  });
}

/** The providers of each service that is on. */
@HandlesResource()
@Injectable()
export class ServiceProviders implements ResourceHandler<typeof serviceProviders> {
  readonly definition = serviceProviders;
  readonly all: readonly ServiceProvider[];

  constructor(config: Config, backends: PluginBackends) {
    this.all = backends.chosen.flatMap(({ providers }) => providersOf(config, providers));
  }

  read(_session: Session, query: Query): Promise<ServiceProvider[]> {
    return Promise.resolve(queryInMemory(this.all, query, 'service_type'));
  }
}
