import { ENTITIES } from '@deuteron/model';
import { identifier, sql, uncheckedQuery, type Session } from '@deuteron/platform/database';
import { PLUGINS } from '@deuteron/plugins/registry';
import { counted } from '../../progress.js';
import { listing, type Outcome } from './outcome.js';

/** Tables whose rows are no user's objects. Neutron fills some for every cloud or router, whether or not a feature is used. */
const BOOKKEEPING =
  /^(deuteron_.*|alembic_version.*|reservations|resourcedeltas|router_ndp_proxy_state|(vlan|vni)_allocations)$/;

/** Only names what is found. Whether a table is served is for the registry to say. */
const FEATURES = {
  BGPVPN: /^bgpvpn/,
  'dynamic routing': /^bgp_|_bgp_/,
  'conntrack helpers': /^conntrack_/,
  EVPN: /^(evpn|vni)_/,
  FWaaS: /firewall/,
  'L2 gateways': /^l2gateway/,
  LBaaS: /^lbaas_/,
  'local IPs': /^local_ip/,
  metering: /^metering/,
  'NDP proxies': /^ndp_/,
  'private VLANs': /pvlan$/,
  SFC: /^sfc_/,
  TaaS: /^tap_/,
};

/** The rows in tables that neither core nor any plugin reads. */
export async function checkUnservedRows(session: Session): Promise<Outcome> {
  const served = new Set(
    [ENTITIES, ...PLUGINS.flatMap(({ entities, schema }) => [entities, schema?.tables])].flatMap((tables = {}) =>
      Object.keys(tables),
    ),
  );
  const tables = await session.rows(
    uncheckedQuery<{ name: string }>(sql`
    SELECT table_name AS name FROM information_schema.tables
    WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE' ORDER BY 1`),
  );
  const items = await Promise.all(
    tables
      .filter(({ name }) => !served.has(name) && !BOOKKEEPING.test(name))
      .map(async ({ name }) => {
        const count = sql`SELECT COUNT(*) AS total FROM ${identifier(name)}`;
        const { total = 0 } = (await session.row(uncheckedQuery<{ total: number }>(count))) ?? {};
        const feature = Object.entries(FEATURES).find(([, pattern]) => pattern.test(name))?.[0];
        return total === 0 ? [] : `${name}: ${counted(total, 'row')}${feature ? ` of ${feature}` : ''}`;
      }),
  );
  return listing(
    'warning',
    items.flat(),
    'Deuteron does not serve these rows. They stay stored, but the API will not show or maintain them.',
    'No table that Deuteron does not serve has rows.',
  );
}
