import { isIn, isUUID, maxLength } from 'class-validator';
import { Invalid, quoted, refine, type Type } from './type.js';

/** The tables are utf8mb3, and ovsdb-server hangs up on NUL and on half a surrogate pair. */
const UNSTORABLE = /[\0\ud800-\udfff]/;

export function isStorable(value: string): boolean {
  return !UNSTORABLE.test(value);
}

/** Any well-formed text, emoji included, for the few columns that hold it. */
export function unicodeText(max = 255): Type<string> {
  return {
    schema: { type: 'string', maxLength: max },
    parse(value) {
      if (typeof value !== 'string') throw new Invalid(`must be a string, not ${quoted(value)}`);
      if (!maxLength(value, max) || (value.length > max && Array.from(value).length > max)) {
        throw new Invalid(`exceeds maximum length of ${max} characters`);
      }
      if (value.includes('\0') || !value.isWellFormed()) throw new Invalid('holds a NUL or half a surrogate pair');
      return value;
    },
  };
}

export function text(max = 255): Type<string> {
  return refine(unicodeText(max), (value) => {
    if (!isStorable(value)) throw new Invalid('holds a character that the database cannot store, such as an emoji');
    return value;
  });
}

export function name(max = 255): Type<string> {
  return refine(text(max), (value) => {
    if (value !== value.trim()) throw new Invalid('must not start or end with white space');
    return value;
  });
}

export function nonEmpty(type: Type<string>): Type<string> {
  return refine(
    type,
    (value) => {
      if (value.trim() === '') throw new Invalid('must not be blank');
      return value;
    },
    { minLength: 1 },
  );
}

/** In lower case, as ids are stored: the tables ignore case, but OVN and our keys do not. */
export function uuid(): Type<string> {
  return {
    schema: { type: 'string', format: 'uuid' },
    parse(value) {
      if (typeof value !== 'string' || !isUUID(value, 'loose'))
        throw new Invalid(`is not a valid UUID: ${quoted(value)}`);
      return value.toLowerCase();
    },
  };
}

function parseBoolean(value: unknown): boolean {
  const spelling = ['string', 'number', 'boolean'].includes(typeof value) ? String(value).trim() : '';
  if (/^(true|t|yes|y|on|1)$/i.test(spelling)) return true;
  if (/^(false|f|no|n|off|0)$/i.test(spelling)) return false;
  throw new Invalid(`must be true or false, not ${quoted(value)}`, 'InvalidInput');
}

export function bool(): Type<boolean> {
  return { schema: { type: 'boolean' }, parse: parseBoolean, fromQuery: parseBoolean };
}

function parseInteger(value: unknown): number {
  const number = typeof value === 'string' && /^\s*[+-]?\d+\s*$/.test(value) ? Number(value) : value;
  if (typeof number === 'number' && Number.isInteger(number)) return number;
  throw new Invalid(`must be an integer, not ${quoted(value)}`, 'InvalidInput');
}

/** By default, what a signed `int` column holds from zero up. Digits in a string count as a number. */
export function int(min = 0, max = 2 ** 31 - 1): Type<number> {
  return {
    schema: { type: 'integer', minimum: min, maximum: max },
    fromQuery: parseInteger,
    parse(value) {
      const number = parseInteger(value);
      if (number < min || number > max) throw new Invalid(`must be from ${min} to ${max}, not ${number}`);
      return number;
    },
  };
}

export function oneOf<const Value extends string>(...values: readonly Value[]): Type<Value> {
  return {
    schema: { type: 'string', enum: values },
    parse(value) {
      if (!isIn(value, values)) throw new Invalid(`must be one of ${values.join(', ')}, not ${quoted(value)}`);
      return value as Value;
    },
  };
}

export function intOneOf<const Value extends number>(...values: readonly Value[]): Type<Value> {
  return {
    schema: { type: 'integer', enum: values },
    fromQuery: parseInteger,
    parse(value) {
      const number = parseInteger(value);
      if (!isIn(number, values)) throw new Invalid(`must be one of ${values.join(', ')}, not ${number}`);
      return number as Value;
    },
  };
}

/** Accepts any letter case for a type whose values are in lower case. */
export function anyCase<T>(type: Type<T>): Type<T> {
  return { ...type, parse: (value) => type.parse(typeof value === 'string' ? value.toLowerCase() : value) };
}

export function timestamp(): Type<string> {
  return { ...text(32), schema: { type: 'string', format: 'date-time' } };
}
