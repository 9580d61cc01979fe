import {
  defineResource,
  Invalid,
  notFound,
  nullable,
  oneOf,
  quoted,
  refine,
  text,
  uuid,
  type View,
} from '@deuteron/platform/rest';
import { commonAttributes, membersOnly, searchable } from '../common.js';
import { DIRECTIONS } from '../entities.js';

export const TapServiceNotFound = notFound('TapServiceNotFound', 'Tap service');

const attributes = { ...commonAttributes(1024), status: { type: text(), ...searchable } } as const;

export const tapServices = defineResource({
  singular: 'tap_service',
  plural: 'tap_services',
  path: 'taas/tap_services',
  extension: 'taas',
  storedOnly: true,
  notFound: TapServiceNotFound,
  attributes: { ...attributes, port_id: { type: uuid(), create: 'required', ...searchable } },
  rules: membersOnly('tap_service'),
});

function isVlanRange(range: string): boolean {
  const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(range) ?? [];
  return Number(first) <= Number(last) && Number(last) <= 4095;
}

const vlanRanges = refine(text(1024), (value) => {
  if (!value.split(',').every(isVlanRange))
    throw new Invalid(`is not a list of VLANs and ranges such as 9,18-27: ${quoted(value)}`);
  return value;
});

export const tapFlows = defineResource({
  singular: 'tap_flow',
  plural: 'tap_flows',
  path: 'taas/tap_flows',
  extension: 'taas',
  storedOnly: true,
  notFound: notFound('TapFlowNotFound', 'Tap flow'),
  attributes: {
    ...attributes,
    tap_service_id: { type: uuid(), create: 'required', ...searchable },
    source_port: { type: uuid(), create: 'required', ...searchable },
    direction: { type: oneOf(...DIRECTIONS), create: 'required', ...searchable },
    vlan_filter: { type: nullable(vlanRanges), create: { default: null }, extension: 'taas-vlan-filter' },
  },
  rules: membersOnly('tap_flow'),
});

export type TapService = View<typeof tapServices>;
export type TapFlow = View<typeof tapFlows>;
