import {
  ADMIN,
  either,
  firstRepeated,
  MEMBER,
  nameAttribute,
  OLD_ANYONE,
  OLD_OWNER,
  ownedAttributes,
  READER,
  replacing,
  standardAttributes,
  taggedFilters,
  tagRules,
  tagsAttribute,
} from '@deuteron/core/resources';
import {
  bool,
  defineResource,
  int,
  Invalid,
  list,
  object,
  refine,
  text,
  uuid,
  type TypeOf,
  type View,
} from '@deuteron/platform/rest';
import { TrunkNotFound } from './errors.js';

export const MAX_VLAN = 4094;

/** A `segmentation_type` of `inherit` takes the VLAN of the port's own network. A removal needs only the port. */
const subportRequest = refine(
  object({ port_id: uuid() }, { segmentation_type: text(32), segmentation_id: int(-(2 ** 31)) }),
  (subport) => {
    const { segmentation_type: type, segmentation_id: id } = subport;
    if (type !== 'inherit' && (type === undefined) !== (id === undefined)) {
      throw new Invalid('needs both a segmentation_type and a segmentation_id');
    }
    return subport;
  },
);

export const subportRequests = refine(list(subportRequest, { max: MAX_VLAN }), (subports) => {
  const vlans = subports.flatMap(({ segmentation_type, segmentation_id }) =>
    segmentation_type === 'inherit' ? [] : (segmentation_id ?? []),
  );
  const twice = firstRepeated(subports.map(({ port_id }) => port_id)) ?? firstRepeated(vlans);
  if (twice !== undefined) throw new Invalid(`names ${twice} twice`);
  return subports;
});

export const subportsView = list(object({ port_id: uuid(), segmentation_type: text(), segmentation_id: int() }));

const WRITER = either(ADMIN, MEMBER);

export const trunks = defineResource({
  singular: 'trunk',
  plural: 'trunks',
  path: 'trunks',
  extension: 'trunk',
  // Its subports are cut off.
  deleteRevokesAccess: true,
  notFound: TrunkNotFound,
  attributes: {
    ...ownedAttributes,
    ...nameAttribute,
    ...standardAttributes,
    ...tagsAttribute,
    port_id: { type: uuid(), create: 'required', filter: true, sort: true },
    admin_state_up: { type: bool(), create: { default: true }, update: true, filter: true, sort: true },
    status: { type: text(), filter: true, sort: true },
    sub_ports: { type: subportRequests, view: subportsView, create: { default: [] }, policy: true },
  },
  filters: taggedFilters,
  rules: {
    get_trunk: replacing(OLD_OWNER, either(ADMIN, READER)),
    create_trunk: replacing(OLD_ANYONE, WRITER),
    update_trunk: replacing(OLD_OWNER, WRITER),
    delete_trunk: replacing(OLD_OWNER, WRITER),
    get_subports: replacing(OLD_ANYONE, either(ADMIN, READER)),
    add_subports: replacing(OLD_OWNER, WRITER),
    remove_subports: replacing(OLD_OWNER, WRITER),
    ...tagRules('trunk', 'trunks', { get: either(ADMIN, READER), create: WRITER, update: WRITER, delete: WRITER }),
  },
});

export type Trunk = View<typeof trunks>;
export type SubportRequest = TypeOf<typeof subportRequests>[number];
