import type { IncomingHttpHeaders } from 'node:http';
import type { Credentials } from '@deuteron/platform/policy';

export interface RequestLine {
  method: string;
  /** As the client sent it; a query string is ignored. */
  path: string;
}

/** Establishes who makes a request. `auth_strategy` picks the implementation. */
export abstract class Authenticator {
  /**
   * Rejects with `Unauthenticated` or `Unavailable`. The same caller gets the same object again, so that what is derived
   * from it can be remembered. Without `request`, an application credential that has access rules is refused.
   */
  abstract authenticate(headers: IncomingHttpHeaders, request?: RequestLine): Promise<Credentials>;

  abstract close(): Promise<void>;

  onApplicationShutdown(): Promise<void> {
    return this.close();
  }
}

/** Answered with 401. */
export class Unauthenticated extends Error {
  override readonly name = 'Unauthenticated';

  constructor(
    message: string,
    /** The value of the reply's `WWW-Authenticate` header. */
    readonly wwwAuthenticate: string,
  ) {
    super(message);
  }
}

export function headerValue(headers: IncomingHttpHeaders, name: string): string | undefined {
  const value = headers[name]?.toString().trim();
  return value === '' ? undefined : value;
}
