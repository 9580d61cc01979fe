import { FlavorProfileRow, FlavorRow, ServiceProfileRow } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import {
  BindingNotFound,
  DriverNotFound,
  FlavorDisabled,
  FlavorNotFound,
  InvalidServiceType,
  ServiceProfileDisabled,
} from './errors.js';
import { ServiceProviders, type ServiceProvider, type ServiceType } from './service-providers.js';

@Injectable()
export class Flavors {
  constructor(private readonly providers: ServiceProviders) {}

  /** The name of the provider for a new object of a service that has only one. */
  async providerFor(session: Session, serviceType: ServiceType, flavorId: string | null | undefined): Promise<string> {
    return flavorId ? (await this.providerOf(session, serviceType, flavorId)).name : this.providerName(serviceType);
  }

  /** As `providerresourceassociations` records it. `driver` chooses where a service has several. */
  providerName(serviceType: ServiceType, driver?: string): string {
    const provider = this.providers.all.find(
      (each) => each.service_type === serviceType && each.driver === (driver ?? each.driver),
    );
    if (!provider) throw new Error(`the service ${serviceType} is turned off`);
    return provider.name;
  }

  /** A flavor is refused unless one of its profiles leads to a provider. */
  async providerOf(session: Session, serviceType: ServiceType, flavorId: string): Promise<ServiceProvider> {
    const drivers = await this.#driversOf(session, serviceType, flavorId);
    const provider = this.providers.all.find(
      ({ service_type, driver }) => service_type === serviceType && drivers.includes(driver),
    );
    if (!provider) throw new DriverNotFound(drivers.join(', '));
    return provider;
  }

  async #driversOf(session: Session, serviceType: ServiceType, id: string): Promise<string[]> {
    const { flavor, bindings } = await allNamed({
      flavor: session.findOne(FlavorRow, { id }),
      bindings: session.find(FlavorProfileRow, { flavor_id: id }),
    });
    if (!flavor) throw new FlavorNotFound(id);
    if (flavor.service_type !== serviceType) throw new InvalidServiceType(flavor.service_type, [serviceType]);
    if (!flavor.enabled) throw new FlavorDisabled(id);
    if (bindings.length === 0) throw new BindingNotFound('at all');

    const profileIds = bindings.map(({ service_profile_id }) => service_profile_id);
    const profiles = await session.find(ServiceProfileRow, { id: profileIds, enabled: true });
    if (profiles.length === 0) throw new ServiceProfileDisabled(id);
    return profiles.map(({ driver }) => driver);
  }
}
