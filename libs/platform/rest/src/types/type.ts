import { ApiError } from '../errors.js';

export type JsonSchema = Readonly<Record<string, unknown>>;

/** What a value may be: checks and normalises it, describes it for OpenAPI, and carries its static type. */
export interface Type<T = unknown> {
  readonly schema: JsonSchema;
  /** Throws `Invalid`, or an `ApiError` where clients expect a particular one. */
  parse(value: unknown): T;
  /** Reads a query string's text as a filter's value, or several. Without it, `storedForms` does. */
  readonly fromQuery?: (text: string) => unknown;
  /** As a filter, the attribute that it tells about, if that has another name. */
  readonly reveals?: string;
  /** Another filter beside which this one is passed over, not refused, for a caller who may not read the attribute. */
  readonly impliedBy?: string;
  /** As a filter: a caller who may not read it can still use it beside a `project_id` that names only their own project. */
  readonly searchableByOwner?: true;
}

export type TypeOf<T> = T extends Type<infer Value> ? Value : never;

/** What is wrong with a value, as the end of a sentence that starts with its name: "must be a UUID". */
export class Invalid extends Error {
  readonly path: (string | number)[] = [];

  /** Neutron answers `InvalidInput` when a value cannot be converted, and `HTTPBadRequest` when it breaks a rule. */
  constructor(
    reason: string,
    readonly type = 'HTTPBadRequest',
  ) {
    super(reason);
  }
}

/** Parses a member of a list or an object, so that a failure says which. */
export function parseMember<T>(key: string | number, type: Pick<Type<T>, 'parse'>, value: unknown): T {
  try {
    return type.parse(value);
  } catch (error) {
    if (error instanceof Invalid) error.path.unshift(key);
    throw error;
  }
}

/** Parses part of a request, and refuses it with a 400 that names the place. */
export function parseInput<T>(name: string, type: Pick<Type<T>, 'parse'>, value: unknown): T {
  try {
    return type.parse(value);
  } catch (error) {
    if (!(error instanceof Invalid)) throw error;
    const place = name + error.path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`)).join('');
    throw new ApiError(400, error.type, `Invalid input for ${place}: it ${error.message}.`);
  }
}

/**
 * What a column may hold for this text: what `parse` makes of it, and the text itself, since Neutron stores some values
 * as they were sent. Text that could not be stored is no error in a filter.
 */
export function storedForms(type: Pick<Type, 'parse'>, text: string): (string | null)[] {
  try {
    const stored = type.parse(text);
    return stored !== text && (typeof stored === 'string' || stored === null) ? [stored, text] : [text];
  } catch (error) {
    if (error instanceof Invalid || error instanceof ApiError) return [text];
    throw error;
  }
}

/** A value as an error message shows it. */
export function quoted(value: unknown): string {
  const text = typeof value === 'string' ? `'${value}'` : JSON.stringify(value ?? null);
  return text.length > 80 ? `${text.slice(0, 80).toWellFormed()}...` : text;
}

/** Narrows or normalises a type: `convert` returns the value to keep, or throws `Invalid`. */
export function refine<T, U>(type: Type<T>, convert: (value: T) => U, schema: JsonSchema = {}): Type<U> {
  return { ...type, schema: { ...type.schema, ...schema }, parse: (value) => convert(type.parse(value)) };
}

/** Reports a type's failures under another `NeutronError.type`. */
export function failingAs<T>(errorType: string, type: Type<T>): Type<T> {
  return {
    ...type,
    parse(value) {
      try {
        return type.parse(value);
      } catch (error) {
        throw error instanceof Invalid ? Object.assign(error, { type: errorType }) : error;
      }
    },
  };
}
