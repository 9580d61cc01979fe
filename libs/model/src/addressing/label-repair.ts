import { anyOf, sql, STRAIGHT_JOIN, type Database, type Sql } from '@deuteron/platform/database';
import { selectFrom } from '../query.js';
import { STORED_LABEL } from './dns-names.js';
import { PortLabelRow } from './port-label.js';

const ROWS_PER_TRANSACTION = 1000;

const leftOver = selectFrom('deuteron_port_labels as labelled')
  .leftJoin('portdnses', (join) =>
    join.onRef('portdnses.port_id', '=', 'labelled.port_id').on('labelled.label', '=', STORED_LABEL),
  )
  .selectAll('labelled')
  .where('portdnses.port_id', 'is', null);

const missing = selectFrom('portdnses')
  .modifyFront(STRAIGHT_JOIN)
  .innerJoin('ports', 'ports.id', 'portdnses.port_id')
  .leftJoin('deuteron_port_labels as labelled', (join) =>
    join
      .onRef('labelled.network_id', '=', 'ports.network_id')
      .on('labelled.label', '=', STORED_LABEL)
      .onRef('labelled.port_id', '=', 'ports.id'),
  )
  .select(['ports.network_id', STORED_LABEL.as('label'), 'portdnses.port_id'])
  .where('portdnses.dns_name', '<>', '')
  .where('labelled.port_id', 'is', null);

/** Deletes these rows by their keys, in one statement. */
export function deletionOfLabels(rows: readonly PortLabelRow[]): Sql {
  const keys = rows.map(
    ({ network_id, label, port_id }) =>
      sql<boolean>`network_id = ${network_id} AND label = ${label} AND port_id = ${port_id}`,
  );
  return sql`DELETE FROM deuteron_port_labels WHERE ${anyOf(keys)}`;
}

function* inPieces(rows: PortLabelRow[]): Generator<PortLabelRow[]> {
  while (rows.length > 0) yield rows.splice(-ROWS_PER_TRANSACTION);
}

/**
 * Makes `deuteron_port_labels` match `portdnses`, which Neutron or an older gateway may have changed without it.
 * Missing rows are added last, so that a port which takes a name back meanwhile does not lose its row.
 */
export async function repairPortLabels(db: Database): Promise<void> {
  for (const rows of inPieces(await db.autocommit((session) => session.rows(leftOver))))
    await db.transaction('repair_port_labels', (tx) => tx.execute(deletionOfLabels(rows)));
  for (const rows of inPieces(await db.autocommit((session) => session.rows(missing))))
    await db.transaction('repair_port_labels', (tx) => tx.upsert(PortLabelRow, rows));
}
