import { fixedIps } from '@deuteron/core/ports';
import {
  ADMIN,
  either,
  hostRoute,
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
  zoneHints,
} from '@deuteron/core/resources';
import type { PolicyRules } from '@deuteron/platform/policy';
import {
  bool,
  defineResource,
  failingAs,
  Invalid,
  list,
  nullable,
  object,
  refine,
  text,
  uuid,
  type CreateBody,
  type Type,
  type TypeOf,
  type UpdateBody,
  type View,
} from '@deuteron/platform/rest';
import { RouterNotFound } from '../errors.js';

/** Clients say "none" with null, with `{}` or with another empty value. */
function orNothing<T>(type: Type<T>): Type<T | null> {
  const maybe = nullable(type);
  return { ...maybe, parse: (value) => maybe.parse(['{}', '[]', '""'].includes(JSON.stringify(value)) ? null : value) };
}

const gatewayRequest = object(
  { network_id: uuid() },
  { enable_snat: bool(), external_fixed_ips: fixedIps, qos_policy_id: nullable(uuid()) },
);

const gatewayView = { network_id: uuid(), external_fixed_ips: list(object({ subnet_id: uuid(), ip_address: text() })) };

export const gatewaysBody = refine(
  object({ router: object({ external_gateways: orNothing(list(gatewayRequest)) }) }),
  ({ router }) => router.external_gateways ?? [],
);

export const routesBody = refine(
  object({ router: object({ routes: list(hostRoute(), { orNull: true }) }) }),
  ({ router }) => router.routes,
);

export type InterfaceRequest = { port_id: string; subnet_id?: string } | { port_id?: undefined; subnet_id: string };

export const interfaceBody = failingAs(
  'BadRequest',
  refine(object({}, { subnet_id: uuid(), port_id: uuid() }), ({ port_id, subnet_id }): InterfaceRequest => {
    if (port_id !== undefined) return { port_id, subnet_id };
    if (subnet_id !== undefined) return { subnet_id };
    throw new Invalid('needs a subnet_id or a port_id');
  }),
);

/** `id` is the router's, and `project_id` the port's. */
export const interfaceReply = object({
  id: uuid(),
  project_id: nullable(text()),
  port_id: uuid(),
  network_id: uuid(),
  subnet_id: nullable(uuid()),
  subnet_ids: list(uuid()),
});

const OWNER = either(ADMIN, MEMBER);

function writeRules(verb: 'create' | 'update'): PolicyRules {
  return {
    [`${verb}_router`]: replacing(verb === 'create' ? OLD_ANYONE : OLD_OWNER, OWNER),
    [`${verb}_router:ha`]: ADMIN,
    [`${verb}_router:distributed`]: ADMIN,
    [`${verb}_router:external_gateway_info`]: replacing(OLD_OWNER, OWNER),
    [`${verb}_router:external_gateway_info:network_id`]: replacing(OLD_OWNER, OWNER),
    [`${verb}_router:external_gateway_info:enable_snat`]: ADMIN,
    [`${verb}_router:external_gateway_info:external_fixed_ips`]: ADMIN,
    [`${verb}_router:enable_default_route_bfd`]: ADMIN,
    [`${verb}_router:enable_default_route_ecmp`]: ADMIN,
  };
}

function gatewayRules(action: string): PolicyRules {
  return {
    [action]: OWNER,
    [`${action}:external_gateways`]: OWNER,
    [`${action}:external_gateways:network_id`]: OWNER,
    [`${action}:external_gateways:enable_snat`]: ADMIN,
    [`${action}:external_gateways:external_fixed_ips`]: ADMIN,
  };
}

/** Null leaves the setting as it is, or as the configuration has it. */
const adminSwitch = {
  type: nullable(bool()),
  view: bool(),
  create: { default: null },
  update: true,
  policy: true,
} as const;

export const routers = defineResource({
  singular: 'router',
  plural: 'routers',
  path: 'routers',
  extension: 'router',
  notFound: RouterNotFound,
  attributes: {
    ...ownedAttributes,
    ...nameAttribute,
    ...standardAttributes,
    ...tagsAttribute,
    admin_state_up: {
      type: bool(),
      view: nullable(bool()),
      create: { default: true },
      update: true,
      filter: true,
      sort: true,
    },
    status: { type: nullable(text()), filter: true, sort: true },
    external_gateway_info: {
      type: orNothing(gatewayRequest),
      view: nullable(object({ ...gatewayView, enable_snat: bool() }, { qos_policy_id: nullable(uuid()) })),
      create: { default: null },
      update: true,
      policy: true,
    },
    external_gateways: { type: list(object(gatewayView)), extension: 'external-gateway-multihoming' },
    qos_policy_id: { type: nullable(uuid()), shown: 'sometimes' },
    qos_network_policy_id: { type: nullable(uuid()), shown: 'sometimes' },
    enable_snat: { type: bool(), filter: true, sort: true, extension: 'router-enable-snat' },
    enable_default_route_ecmp: { ...adminSwitch, sort: true, extension: 'enable-default-route-ecmp' },
    enable_default_route_bfd: { ...adminSwitch, sort: true, extension: 'enable-default-route-bfd' },
    ha: adminSwitch,
    distributed: { ...adminSwitch, extension: 'dvr' },
    routes: { type: list(hostRoute(), { unique: true, orNull: true }), update: true },
    availability_zone_hints: { type: zoneHints(), create: { default: [] } },
    availability_zones: { type: list(text()) },
    flavor_id: { type: nullable(uuid()), create: { default: null }, filter: true, sort: true, policy: true },
  },
  filters: taggedFilters,
  rules: {
    get_router: replacing(OLD_OWNER, either(ADMIN, READER)),
    'get_router:ha': ADMIN,
    'get_router:distributed': ADMIN,
    ...writeRules('create'),
    ...writeRules('update'),
    delete_router: replacing(OLD_OWNER, OWNER),
    add_router_interface: replacing(OLD_OWNER, OWNER),
    remove_router_interface: replacing(OLD_OWNER, OWNER),
    add_extraroutes: replacing(OLD_OWNER, OWNER),
    remove_extraroutes: replacing(OLD_OWNER, OWNER),
    ...gatewayRules('add_external_gateways'),
    ...gatewayRules('update_external_gateways'),
    remove_external_gateways: OWNER,
    'remove_external_gateways:external_gateways': OWNER,
    ...tagRules('router', 'routers', { get: either(ADMIN, READER), create: OWNER, update: OWNER, delete: OWNER }),
  },
});

export type Router = View<typeof routers>;
export type RouterPatch = UpdateBody<typeof routers>;
export type NewRouter = Partial<CreateBody<typeof routers>> & { project_id: string };
export type RouterRef = Pick<Router, 'id' | 'project_id'>;
export type ExtraRoute = Router['routes'][number];
export type GatewayRequest = TypeOf<typeof gatewayRequest>;
export type RouterInterface = TypeOf<typeof interfaceReply>;
