import { ADMIN, either, SERVICE } from '@deuteron/core/resources';
import { defineResource, jsonObject, nonEmpty, text, type View } from '@deuteron/platform/rest';
import { PortBindingNotFound } from '../errors.js';
import { bindingProfile, vnicType } from '../port-types.js';
import { ports } from '../port.resource.js';

export const bindings = defineResource({
  singular: 'binding',
  plural: 'bindings',
  path: 'bindings',
  parent: { resource: ports, key: 'port_id' },
  key: 'host',
  policyName: 'port_binding',
  notFound: PortBindingNotFound,
  attributes: {
    host: { type: nonEmpty(text()), view: text(), create: 'required', update: true, filter: true, sort: true },
    vnic_type: { type: vnicType, view: text(), create: { default: 'normal' }, update: true, filter: true, sort: true },
    profile: { type: bindingProfile, create: { default: {} }, update: true },
    vif_type: { type: text(), filter: true, sort: true },
    vif_details: { type: jsonObject() },
    status: { type: text(), filter: true, sort: true },
    project_id: { type: text(), create: 'optional', shown: 'never' },
    port_id: { type: text(), shown: 'never' },
  },
  rules: {
    get_port_binding: either(ADMIN, SERVICE),
    create_port_binding: SERVICE,
    update_port_binding: SERVICE,
    delete_port_binding: SERVICE,
    activate: SERVICE,
  },
});

export type Binding = View<typeof bindings>;
