import { ADMIN, either, idAttribute, nameAttribute, OLD_ANYONE, READER, replacing } from '@deuteron/core/resources';
import { bool, defineResource, list, nullable, refine, text, uuid, type View } from '@deuteron/platform/rest';
import { BindingNotFound, FlavorNotFound, ServiceProfileNotFound } from './errors.js';

const editable = { update: true, filter: true, sort: true } as const;

const sharedAttributes = {
  ...idAttribute,
  description: { type: nullable(text(1024)), create: { default: '' }, ...editable },
  enabled: {
    type: refine(nullable(bool()), (enabled) => enabled ?? true),
    view: bool(),
    create: { default: true },
    ...editable,
  },
  // Clients send it, but flavors and profiles belong to the whole cloud.
  project_id: { type: text(), create: 'optional', shown: 'never' },
} as const;

export const flavors = defineResource({
  singular: 'flavor',
  plural: 'flavors',
  path: 'flavors',
  storedOnly: true,
  notFound: FlavorNotFound,
  attributes: {
    ...sharedAttributes,
    ...nameAttribute,
    service_type: { type: text(36), view: nullable(text(36)), create: 'required', filter: true, sort: true },
    service_profiles: { type: list(uuid(), { unique: true }), create: { default: [] }, update: true },
  },
  rules: {
    get_flavor: replacing(OLD_ANYONE, 'role:reader'),
    create_flavor: ADMIN,
    update_flavor: ADMIN,
    delete_flavor: ADMIN,
  },
});

export const serviceProfiles = defineResource({
  singular: 'service_profile',
  plural: 'service_profiles',
  path: 'service_profiles',
  storedOnly: true,
  notFound: ServiceProfileNotFound,
  attributes: {
    ...sharedAttributes,
    driver: { type: text(1024), create: { default: '' }, ...editable },
    metainfo: { type: nullable(text(4096)), create: { default: '' }, ...editable },
  },
  rules: {
    get_service_profile: ADMIN,
    create_service_profile: ADMIN,
    update_service_profile: ADMIN,
    delete_service_profile: ADMIN,
  },
});

/** The profiles that a flavor has, each under its own id. */
export const flavorProfiles = defineResource({
  singular: 'service_profile',
  plural: 'service_profiles',
  path: 'service_profiles',
  parent: { resource: flavors, key: 'flavor_id' },
  policyName: 'flavor_service_profile',
  storedOnly: true,
  notFound: BindingNotFound,
  attributes: {
    id: { type: uuid(), create: 'required', filter: true, sort: true },
    flavor_id: { type: uuid(), shown: 'never' },
  },
  rules: {
    get_flavor_service_profile: replacing(OLD_ANYONE, either(ADMIN, READER)),
    create_flavor_service_profile: ADMIN,
    delete_flavor_service_profile: ADMIN,
  },
});

export type Flavor = View<typeof flavors>;
export type ServiceProfile = View<typeof serviceProfiles>;
export type FlavorProfile = Required<View<typeof flavorProfiles>>;
