/** A refusal, sent as a `NeutronError`. Clients branch on `status` and `type`; the message is for people. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly type: string,
    message: string,
  ) {
    super(message);
  }
}

export type ApiErrorClass<Details extends unknown[]> = new (...details: Details) => ApiError;

/** Declares a type of error: `const NetworkInUse = apiError(409, 'NetworkInUse', (id: string) => '...')`. */
export function apiError<Details extends unknown[] = [message: string]>(
  status: number,
  type: string,
  describe: (...details: Details) => string = (...[message]) => String(message),
): ApiErrorClass<Details> {
  return class extends ApiError {
    constructor(...details: Details) {
      super(status, type, describe(...details));
    }
  };
}

/** Declares the 404 of a kind of object: `notFound('NetworkNotFound', 'Network')`. */
export function notFound(type: string, noun: string): ApiErrorClass<[id: string]> {
  return apiError(404, type, (id: string) => `${noun} ${id} could not be found.`);
}

export const HTTPBadRequest = apiError(400, 'HTTPBadRequest');
export const BadRequest = apiError(400, 'BadRequest');
export const InvalidInput = apiError(400, 'InvalidInput');
export const HTTPNotFound = apiError(404, 'HTTPNotFound');
export const PolicyNotAuthorized = apiError(403, 'PolicyNotAuthorized');
export const ServiceUnavailable = apiError(503, 'ServiceUnavailable');
