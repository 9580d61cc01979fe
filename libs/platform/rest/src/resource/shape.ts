import type { Features } from '../features.js';
import type { JsonSchema, Type } from '../types/index.js';
import type { Attribute, ResourceDefinition } from './definition.js';

/** A definition under the running configuration: without the attributes of extensions that are off. */
export class Shape {
  readonly attributes: ReadonlyMap<string, Attribute>;
  readonly filters: ReadonlyMap<string, Type>;
  /** Also those of attributes that are off, so that a service need not ask which are. */
  readonly defaults: Readonly<Record<string, unknown>>;
  readonly key: string;

  constructor(
    readonly definition: ResourceDefinition,
    features: Features,
  ) {
    const declared = Object.entries(definition.attributes);
    const served = declared.filter(([, attribute]) => features.serves(attribute));
    this.attributes = new Map(served);
    this.filters = new Map([
      ...served.filter(([, { filter }]) => filter).map(([name, { type }]) => [name, type] as const),
      ...Object.entries(definition.filters ?? {}),
    ]);
    this.defaults = Object.fromEntries(
      declared.flatMap(([name, { create }]) => (typeof create === 'object' ? [[name, create.default]] : [])),
    );
    this.key = definition.key ?? 'id';
  }

  /** The policy rule for a verb, such as `update_network`. */
  rule(verb: 'get' | 'create' | 'update' | 'delete'): string {
    return `${verb}_${this.definition.policyName ?? this.definition.singular}`;
  }

  schemaOf(use: 'view' | 'create' | 'update'): JsonSchema {
    const used = [...this.attributes].filter(([, attribute]) =>
      use === 'view' ? attribute.shown !== 'never' : attribute[use],
    );
    const properties = Object.fromEntries(
      used.map(([name, { type, view }]) => [name, (use === 'view' ? (view ?? type) : type).schema]),
    );
    const required = used
      .filter(([name, { create }]) => create === 'required' && name !== 'project_id')
      .map(([name]) => name);
    return {
      title: [this.definition.policyName ?? this.definition.singular, ...(use === 'view' ? [] : [use])].join('_'),
      type: 'object',
      properties: { ...properties, ...(properties.project_id && { tenant_id: properties.project_id }) },
      additionalProperties: false,
      ...(use === 'create' && required.length > 0 && { required }),
    };
  }
}

/** The schema of a body that holds one thing under a key. */
export function wrappedSchema(key: string, schema: JsonSchema): JsonSchema {
  return { type: 'object', properties: { [key]: schema }, required: [key] };
}
