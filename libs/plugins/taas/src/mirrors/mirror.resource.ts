import { ADMIN, either, ipAddress, READER } from '@deuteron/core/resources';
import {
  defineResource,
  failingAs,
  int,
  Invalid,
  notFound,
  nullable,
  object,
  oneOf,
  refine,
  text,
  uuid,
  type Type,
  type View,
} from '@deuteron/platform/rest';
import { commonAttributes, searchable, WRITER } from '../common.js';
import { MIRROR_TYPES } from '../entities.js';

const greKey = failingAs('HTTPBadRequest', int(0, 2 ** 32 - 1));

/** Clients send digits as often as a number, and expect back what they sent. */
const tunnelId: Type<number | string> = {
  schema: greKey.schema,
  parse: (value) => (typeof value === 'string' ? String(greKey.parse(value)) : greKey.parse(value)),
};

const shownTunnelId = { ...tunnelId, schema: { oneOf: [greKey.schema, { type: 'string' }] } };

const byDirection = (id: Type<number | string>) => object({}, { IN: id, OUT: id, BOTH: id });

const someTunnels = refine(byDirection(tunnelId), (given) => {
  if (Object.keys(given).length === 0) throw new Invalid('needs a tunnel id for IN, OUT or BOTH');
  return given;
});

export const tapMirrors = defineResource({
  singular: 'tap_mirror',
  plural: 'tap_mirrors',
  path: 'taas/tap_mirrors',
  extension: 'tap-mirror',
  deleteRevokesAccess: true,
  notFound: notFound('TapMirrorNotFound', 'Tap mirror'),
  attributes: {
    ...commonAttributes(255),
    port_id: { type: uuid(), create: 'required', ...searchable },
    directions: { type: someTunnels, view: byDirection(shownTunnelId), create: 'required' },
    remote_ip: { type: ipAddress(), view: nullable(text()), create: 'required', ...searchable },
    mirror_type: { type: oneOf(...MIRROR_TYPES), create: 'required', ...searchable },
  },
  rules: {
    create_tap_mirror: WRITER,
    get_tap_mirror: either(ADMIN, READER),
    update_tap_mirror: WRITER,
    delete_tap_mirror: WRITER,
  },
});

export type TapMirror = View<typeof tapMirrors>;
