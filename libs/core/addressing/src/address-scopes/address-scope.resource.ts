import {
  ADMIN,
  either,
  ipVersion,
  MEMBER,
  nameAttribute,
  OLD_ANYONE,
  OLD_OWNER,
  ownedAttributes,
  READER,
  replacing,
  term,
} from '@deuteron/core/resources';
import { apiError, bool, defineResource, notFound, type View } from '@deuteron/platform/rest';

export const AddressScopeNotFound = notFound('AddressScopeNotFound', 'Address scope');
export const AddressScopeUpdateError = apiError(400, 'AddressScopeUpdateError');
export const AddressScopeInUse = apiError(
  409,
  'AddressScopeInUse',
  (id: string, pools: string) => `Address scope ${id} is in use by ${pools}: remove them from it first.`,
);

export const addressScopes = defineResource({
  singular: 'address_scope',
  plural: 'address_scopes',
  path: 'address-scopes',
  storedOnly: true,
  notFound: AddressScopeNotFound,
  attributes: {
    ...ownedAttributes,
    ...nameAttribute,
    ip_version: { type: ipVersion(), create: 'required', filter: true, sort: true },
    shared: { type: bool(), create: { default: false }, update: true, filter: true, sort: true, policy: true },
  },
  rules: {
    shared_address_scopes: term('field:address_scopes:shared=True'),
    get_address_scope: replacing(
      either(OLD_OWNER, 'rule:shared_address_scopes'),
      either(ADMIN, READER, 'rule:shared_address_scopes'),
    ),
    create_address_scope: replacing(OLD_ANYONE, either(ADMIN, MEMBER)),
    'create_address_scope:shared': ADMIN,
    update_address_scope: replacing(OLD_OWNER, either(ADMIN, MEMBER)),
    'update_address_scope:shared': ADMIN,
    delete_address_scope: replacing(OLD_OWNER, either(ADMIN, MEMBER)),
  },
});

export type AddressScope = View<typeof addressScopes>;
