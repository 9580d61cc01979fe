import { SegmentNotFound } from '@deuteron/core/networks';
import { ADMIN, idAttribute, standardAttributes, standardFilters } from '@deuteron/core/resources';
import { defineResource, int, name, nullable, text, uuid, type View } from '@deuteron/platform/rest';

const chosenIfAbsent = { create: { default: null }, filter: true, sort: true } as const;

export const segments = defineResource({
  singular: 'segment',
  plural: 'segments',
  path: 'segments',
  extension: 'segment',
  notFound: SegmentNotFound,
  attributes: {
    ...idAttribute,
    ...standardAttributes,
    // Clients send it, but a segment belongs to its network.
    project_id: { type: text(), create: 'optional', shown: 'never' },
    name: { type: nullable(name()), create: { default: null }, update: true, filter: true, sort: true },
    network_id: { type: uuid(), create: 'required', filter: true, sort: true },
    network_type: { type: text(32), create: 'required', filter: true, sort: true },
    physical_network: { type: nullable(text(64)), ...chosenIfAbsent },
    segmentation_id: { type: nullable(int()), ...chosenIfAbsent },
  },
  filters: standardFilters,
  rules: { get_segment: ADMIN, create_segment: ADMIN, update_segment: ADMIN, delete_segment: ADMIN },
});

export type SegmentView = View<typeof segments>;
