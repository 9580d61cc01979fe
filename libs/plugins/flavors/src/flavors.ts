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
import { ServiceProviders, type ServiceType } from './service-providers.js';

@Injectable()
export class Flavors {
  constructor(private readonly providers: ServiceProviders) {}

  /**
   * The name of the provider for a new router or VPN service, as `providerresourceassociations` records it. A flavor
   * is refused unless one of its profiles leads to that provider.
   */
  async providerFor(session: Session, serviceType: ServiceType, flavorId: string | null | undefined): Promise<string> {
    const provider = this.providers.all.find(({ service_type }) => service_type === serviceType);
    if (!provider) throw new Error(`the service ${serviceType} is turned off`);
    if (!flavorId) return provider.name;
    const drivers = await this.#driversOf(session, serviceType, flavorId);
    if (!drivers.includes(provider.driver)) throw new DriverNotFound(drivers.join(', '));
    return provider.name;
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
