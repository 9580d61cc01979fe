import { createQueryBuilder } from '@deuteron/platform/database';
import type { Tables } from './tables.js';

/** Kysely's entry points, checked against the entities. `Session.rows` and `Transaction.execute` run what they build. */
const builder = createQueryBuilder<Tables>();

export const selectFrom = builder.selectFrom.bind(builder);
export const selectNoFrom = builder.selectNoFrom.bind(builder);
export const insertInto = builder.insertInto.bind(builder);
export const updateTable = builder.updateTable.bind(builder);
export const deleteFrom = builder.deleteFrom.bind(builder);
