import { MYSQL } from './run/servers.ts';

/** MySQL has no `RETURNING`, so an insert into the outbox takes two more statements there, in the same round trip. */
export const EXTRA_FOR_OUTBOX = MYSQL ? 2 : 0;
