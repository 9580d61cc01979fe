import {
  ADMIN,
  cidr,
  either,
  MEMBER,
  nameAttribute,
  OLD_ANYONE,
  OLD_OWNER,
  ownedAttributes,
  READER,
  replacing,
  standardAttributes,
  standardFilters,
  term,
} from '@deuteron/core/resources';
import { canonicalPrefix, Cidr } from '@deuteron/ip';
import {
  apiError,
  defineResource,
  Invalid,
  list,
  object,
  quoted,
  refine,
  text,
  type Type,
  type View,
} from '@deuteron/platform/rest';
import { AddressGroupNotFound } from '../errors.js';

export const AddressGroupInUse = apiError(
  409,
  'AddressGroupInUse',
  (id: string, rules: string) => `Address group ${id} is in use by ${rules}: delete them first.`,
);
export const AddressesAlreadyExist = apiError(
  400,
  'AddressesAlreadyExist',
  (id: string, addresses: string[]) => `Address group ${id} already has ${quoted(addresses.join(', '))}.`,
);
export const AddressesNotFound = apiError(
  404,
  'AddressesNotFound',
  (id: string, addresses: string[]) => `Address group ${id} does not have ${quoted(addresses.join(', '))}.`,
);

/** Blocks without their host bits, each once. */
function blocks(spelling: Type<string>): Type<string[]> {
  const block = refine(spelling, (value) => {
    const parsed = Cidr.tryParse(canonicalPrefix(value) ?? '');
    if (!parsed) throw new Invalid(`is not an IP address or a CIDR: ${quoted(value)}`);
    return parsed.toString();
  });
  return refine(list(block, { orNull: true }), (all) => [...new Set(all)]);
}

/** The actions also take bare addresses. */
export const addressesBody = object({ addresses: blocks(text()) });

const MAY_CHANGE = replacing(OLD_OWNER, either(ADMIN, MEMBER));

export const addressGroups = defineResource({
  singular: 'address_group',
  plural: 'address_groups',
  path: 'address-groups',
  extension: 'address-group',
  refusesGuestsAsMissing: true,
  notFound: AddressGroupNotFound,
  attributes: {
    ...ownedAttributes,
    ...nameAttribute,
    addresses: { type: blocks(cidr()), create: { default: [] } },
    ...standardAttributes,
  },
  filters: standardFilters,
  rules: {
    shared_address_groups: term('field:address_groups:shared=True'),
    get_address_group: replacing(
      either(OLD_OWNER, 'rule:shared_address_groups'),
      either(ADMIN, READER, 'rule:shared_address_groups'),
    ),
    create_address_group: replacing(OLD_ANYONE, either(ADMIN, MEMBER)),
    update_address_group: MAY_CHANGE,
    delete_address_group: MAY_CHANGE,
    add_addresses: MAY_CHANGE,
    remove_addresses: MAY_CHANGE,
  },
});

export type AddressGroup = View<typeof addressGroups>;
