import { apiError, notFound, quoted } from '@deuteron/platform/rest';

export const FlavorNotFound = notFound('FlavorNotFound', 'Flavor');
export const FlavorDisabled = apiError(503, 'FlavorDisabled', (id: string) => `Flavor ${id} is disabled.`);
export const FlavorInUse = apiError(
  409,
  'FlavorInUse',
  (id: string, users: string) => `Flavor ${id} is in use by ${users}: delete them first.`,
);
export const InvalidServiceType = apiError(
  400,
  'InvalidServiceType',
  (type: string | null, valid: readonly string[]) =>
    `The flavor's service_type must be ${valid.join(' or ')}, not ${quoted(type)}.`,
);

export const ServiceProfileNotFound = notFound('ServiceProfileNotFound', 'Service profile');
export const ServiceProfileEmpty = apiError(
  400,
  'ServiceProfileEmpty',
  () => 'A service profile needs a driver or metainfo.',
);
export const ServiceProfileInUse = apiError(
  409,
  'ServiceProfileInUse',
  (id: string, flavorId: string) => `Service profile ${id} is in use by flavor ${flavorId}: take it out of that first.`,
);
export const ServiceProfileDisabled = apiError(
  503,
  'ServiceProfileDisabled',
  (flavorId: string) => `The service profiles of flavor ${flavorId} are disabled.`,
);
export const DriverNotFound = apiError(
  404,
  'ServiceProfileDriverNotFound',
  (driver: string) => `No provider of this service has the driver ${quoted(driver)}.`,
);

export const BindingNotFound = apiError(
  404,
  'FlavorServiceProfileBindingNotFound',
  (profile: string) => `The flavor has no service profile ${profile}.`,
);
export const BindingExists = apiError(
  409,
  'FlavorServiceProfileBindingExists',
  (flavorId: string, profileId: string) => `Flavor ${flavorId} already has service profile ${profileId}.`,
);
