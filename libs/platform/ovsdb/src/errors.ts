import { Unavailable } from '@deuteron/platform/runtime';
import type { Operation } from './operations.js';

/** The transaction was refused, so none of it took effect. */
export class TransactionFailed extends Error {
  override readonly name: string = 'TransactionFailed';

  constructor(
    /** RFC 7047's name for the error, such as `constraint violation`. A guard that fails gives `timed out`. */
    readonly reason: string,
    details: string | undefined,
    /** The very object that was passed in; absent when the commit as a whole was refused. */
    readonly operation?: Operation,
  ) {
    const where = operation ? ` (${operation.op} on ${operation.table})` : '';
    super(`OVSDB refused a transaction${where}: ${reason}${details ? `: ${details}` : ''}`);
  }
}

/** Refused before it is sent, because ovsdb-server hangs up on such text. */
export class UnstorableText extends TransactionFailed {
  override readonly name = 'UnstorableText';

  constructor(text: string) {
    super('unstorable text', `${JSON.stringify(text.slice(0, 80))} holds a NUL or a lone surrogate`);
  }
}

/** The connection ended with a transaction in flight. Compare with the replica once it is ready again; never resend. */
export class OutcomeUnknown extends Unavailable {}

/** The server answered a request with a JSON-RPC error. */
export class RequestRefused extends Error {
  override readonly name = 'RequestRefused';

  constructor(
    method: string,
    readonly answer: unknown,
  ) {
    super(`${method} was refused: ${JSON.stringify(answer)}`);
  }
}
