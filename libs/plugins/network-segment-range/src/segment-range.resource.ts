import {
  ADMIN,
  nameAttribute,
  ownedAttributes,
  standardAttributes,
  taggedFilters,
  tagRules,
  tagsAttribute,
} from '@deuteron/core/resources';
import {
  apiError,
  bool,
  defineResource,
  int,
  jsonObject,
  list,
  notFound,
  oneOf,
  text,
  type View,
} from '@deuteron/platform/rest';

export const NetworkSegmentRangeNetTypeNotSupported = apiError(
  400,
  'NetworkSegmentRangeNetTypeNotSupported',
  (types: readonly string[]) => `A segment range needs a network_type that is one of ${types.join(', ')}.`,
);
export const NetworkSegmentRangeDefaultReadOnly = apiError(
  400,
  'NetworkSegmentRangeDefaultReadOnly',
  (id: string) => `Segment range ${id} comes from the configuration, and can only be changed there.`,
);
export const NetworkSegmentRangeReferencedByProject = apiError(
  409,
  'NetworkSegmentRangeReferencedByProject',
  (id: string, used: string) => `Segment range ${id} must keep the id ${used}, which a network uses.`,
);
export const NetworkSegmentRangeOverlaps = apiError(
  409,
  'NetworkSegmentRangeOverlaps',
  (id: string) => `The range overlaps segment range ${id}.`,
);
export const NetworkVlanRangeError = apiError(400, 'NetworkVlanRangeError');
export const NetworkTunnelRangeError = apiError(400, 'NetworkTunnelRangeError');

const bound = { type: int(1, 2 ** 32 - 1), create: 'required', update: true, filter: true, sort: true } as const;

export const segmentRanges = defineResource({
  singular: 'network_segment_range',
  plural: 'network_segment_ranges',
  path: 'network-segment-ranges',
  extension: 'network-segment-range',
  storedOnly: true,
  withoutTenantId: true,
  notFound: notFound('NetworkSegmentRangeNotFound', 'Segment range'),
  attributes: {
    ...ownedAttributes,
    ...nameAttribute,
    ...standardAttributes,
    ...tagsAttribute,
    default: { type: bool(), filter: true, sort: true },
    shared: { type: bool(), create: { default: true }, filter: true, sort: true },
    network_type: { type: oneOf('vlan', 'vxlan', 'gre', 'geneve'), create: 'optional', filter: true, sort: true },
    physical_network: { type: text(64), create: { default: '' }, filter: true, sort: true },
    minimum: bound,
    maximum: bound,
    used: { type: jsonObject() },
    available: { type: list(int()) },
  },
  filters: taggedFilters,
  rules: {
    get_network_segment_range: ADMIN,
    create_network_segment_range: ADMIN,
    update_network_segment_range: ADMIN,
    delete_network_segment_range: ADMIN,
    ...tagRules('network_segment_range', 'network_segment_ranges', {
      get: ADMIN,
      create: ADMIN,
      update: ADMIN,
      delete: ADMIN,
    }),
  },
});

export type SegmentRange = View<typeof segmentRanges>;
