/** A tap mirror is a `Mirror` for each direction, in its switch port's `mirror_rules`. */
import { Kind, Rows } from '@deuteron/backends/ovn/engine';
import { switchPort } from '@deuteron/backends/ovn/translation';
import { DeviceOwner } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { DIRECTIONS, KEY_LENGTH, mirrorKeyOf, selectFrom, TapMirrorRow, tunnelsOf } from '@deuteron/plugins/taas';

const FILTERS = { IN: 'to-lport', OUT: 'from-lport', BOTH: 'both' } as const;
const TYPES = { gre: 'gre', erspanv1: 'erspan' } as const;

const portMirrors = switchPort.holder('mirror_rules');

/** Neutron's rows have no `external_ids`, and name only the start of their mirror's id. That start is the key. */
const mirror = new Rows('Mirror', {
  owner: ({ name }) => /^tm_(?:in|out|both)_([0-9a-f]{6})$/.exec(name)?.[1],
  heldBy: [portMirrors],
  identifiedBy: ['name'],
  columns: ['filter', 'type', 'sink', 'index'],
});

/** No foreign key removes a mirror whose port was deleted while the plugin was off, so the port is joined. */
async function load(session: Session, keys: readonly string[]): Promise<TapMirrorRow[]> {
  const rows = await session.rows(
    selectFrom('tap_mirrors as m')
      .innerJoin('ports', 'ports.id', 'm.port_id')
      .selectAll('m')
      .where('ports.device_owner', '!=', DeviceOwner.floatingIp)
      .where((eb) => eb.or(keys.map((key) => eb('m.id', 'like', `${key}%`))))
      .orderBy('m.id'),
  );
  return rows.map((row) => ({ ...row, id: mirrorKeyOf(row.id) }));
}

export const tapMirror = new Kind<TapMirrorRow>({
  name: 'tap_mirror',
  source: TapMirrorRow,
  keyLength: KEY_LENGTH,
  owns: [mirror],
  load,
  desired(state) {
    const tunnels = tunnelsOf(state);
    return DIRECTIONS.filter((direction) => direction in tunnels).map((direction) =>
      mirror.row(
        {
          name: `tm_${direction.toLowerCase()}_${state.id}`,
          filter: FILTERS[direction],
          type: TYPES[state.mirror_type],
          sink: state.remote_ip ?? '',
          index: Number(tunnels[direction]),
        },
        portMirrors.of(state.port_id),
      ),
    );
  },
});
