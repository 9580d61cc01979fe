/** Converts column values between the wire's notation and ours. */
import { UnstorableText } from './errors.js';
import type { Atom, AtomType, ColumnType } from './schema.js';

export type MapDatum = Readonly<Record<string, Atom>>;
export type Datum = Atom | null | ReadonlySet<Atom> | MapDatum;

type WireAtom = Atom | ['uuid' | 'named-uuid', string];
export type WireDatum = WireAtom | ['set', WireAtom[]] | ['map', [WireAtom, WireAtom][]];

export type Shape =
  | { readonly kind: 'scalar' | 'optional' | 'set'; readonly key: AtomType }
  | { readonly kind: 'map'; readonly key: AtomType; readonly value: AtomType };

export const ZERO_UUID = '00000000-0000-0000-0000-000000000000';
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

// Most sets and maps are empty, so all rows share these two.
const EMPTY_SET: ReadonlySet<Atom> = new Set();
const EMPTY_MAP: MapDatum = Object.freeze({});
const ZERO_ATOMS = { string: '', integer: 0, real: 0, boolean: false, uuid: ZERO_UUID };

const shapes = new Map<ColumnType, Shape>();

export function shapeOf(type: ColumnType): Shape {
  let shape = shapes.get(type);
  if (!shape) shapes.set(type, (shape = parseShape(type)));
  return shape;
}

function parseShape(type: ColumnType): Shape {
  const [key, value] = type.match(/\w+/g) as [AtomType, AtomType?];
  if (value) return { kind: 'map', key, value };
  if (type.endsWith('[]')) return { kind: 'set', key };
  return { kind: type.endsWith('?') ? 'optional' : 'scalar', key };
}

export function isUuid(text: string): boolean {
  return UUID.test(text);
}

export function defaultDatum({ kind, key }: Shape): Datum {
  if (kind === 'scalar') return ZERO_ATOMS[key];
  if (kind === 'optional') return null;
  return kind === 'set' ? EMPTY_SET : EMPTY_MAP;
}

export function decodeDatum(shape: Shape, wire: WireDatum): Datum {
  if (shape.kind === 'map') return Object.fromEntries(decodePairs(wire));
  const members = decodeMembers(wire);
  if (members.length === 0) return defaultDatum(shape);
  return shape.kind === 'set' ? new Set(members) : (members[0] ?? null);
}

export function decodeMembers(wire: WireDatum): Atom[] {
  if (!Array.isArray(wire)) return [wire];
  if (wire[0] === 'map') return [];
  return wire[0] === 'set' ? wire[1].map(decodeAtom) : [wire[1]];
}

export function decodePairs(wire: WireDatum): [string, Atom][] {
  if (!Array.isArray(wire) || wire[0] !== 'map') return [];
  return wire[1].map(([key, value]) => [String(decodeAtom(key)), decodeAtom(value)]);
}

function decodeAtom(wire: WireAtom): Atom {
  return Array.isArray(wire) ? wire[1] : wire;
}

/** A map column also takes a list of keys, which is how a mutation deletes them whatever their values. */
export function encodeDatum(shape: Shape, value: unknown): WireDatum {
  if (value === null) return ['set', []];
  if (typeof value !== 'object') return encodeAtom(shape.key, value as Atom);
  if (shape.kind !== 'map' || Symbol.iterator in value) {
    return ['set', Array.from(new Set(value as Iterable<Atom>), (member) => encodeAtom(shape.key, member))];
  }
  return [
    'map',
    Object.entries(value as MapDatum).map(([key, entry]) => [
      encodeAtom(shape.key, shape.key === 'integer' ? Number(key) : key),
      encodeAtom(shape.value, entry),
    ]),
  ];
}

function encodeAtom(type: AtomType, atom: Atom): WireAtom {
  if (typeof atom !== 'string') return atom;
  if (type === 'uuid') return [isUuid(atom) ? 'uuid' : 'named-uuid', atom];
  if (atom.includes('\0') || !atom.isWellFormed()) throw new UnstorableText(atom);
  return atom;
}

/** Whether two values of one column hold the same content. */
export function sameDatum(a: Datum | undefined, b: Datum | undefined): boolean {
  if (a === b) return true;
  if (!a || !b || typeof a !== 'object' || typeof b !== 'object') return false;
  if (isSet(a) || isSet(b)) return isSet(a) && isSet(b) && a.size === b.size && a.isSubsetOf(b);
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => a[key] === b[key]);
}

export function isSet(datum: unknown): datum is ReadonlySet<Atom> {
  return datum instanceof Set;
}
