// Reads OVSDB by itself, so that what the product writes is not judged through the product's own client.
import { connect } from 'node:net';
import type { Ovsdb } from '../../tools/cloud/ovn.ts';
import { LOOPBACK } from '../../tools/cloud/wait.ts';
import { idOf, type Ref } from './api.ts';

/** A map matches the rows that include it, and so does a list. */
type Where = Record<string, unknown>;

async function ask(port: number, method: string, params: unknown[]) {
  const socket = connect(port, LOOPBACK).setEncoding('utf8');
  socket.write(JSON.stringify({ id: 0, method, params }));
  let text = '';
  for await (const chunk of socket) {
    text += chunk;
    const reply = text.endsWith('}') ? parseIfComplete(text) : undefined;
    if (reply?.error) throw new Error(`OVSDB refused ${method}: ${JSON.stringify(reply.error)}`);
    if (reply) return reply.result;
  }
  throw new Error(`OVSDB hung up during ${method}`);
}

function parseIfComplete(text: string) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const decodeAtom = (atom) => (Array.isArray(atom) ? atom[1] : atom);

function decode(datum, type) {
  const [kind, content] = Array.isArray(datum) ? datum : [];
  if (kind === 'map') return Object.fromEntries(content.map((pair) => pair.map(decodeAtom)));
  const atoms = (kind === 'set' ? content : [datum]).map(decodeAtom);
  return (type.max ?? 1) === 1 ? (atoms[0] ?? null) : atoms;
}

function condition(column: string, value, type) {
  const keyType = type.key?.type ?? type.key ?? type;
  const atom = (item) => (keyType === 'uuid' ? ['uuid', item] : item);
  if (type.value) return [column, 'includes', ['map', Object.entries(value)]];
  if ((type.max ?? 1) !== 1) return [column, 'includes', ['set', [value].flat().map(atom)]];
  return [column, '==', value === null ? ['set', []] : atom(value)];
}

/** Rows as plain objects: a map is an object, a set a list, an optional value itself or null, and a reference a UUID. */
export class OvnReader {
  readonly #database: Ovsdb;
  #schema;

  constructor(database: Ovsdb) {
    this.#database = database;
  }

  async rows(table: string, where: Where = {}) {
    const { schema, members } = this.#database;
    const { port } = members.length > 1 ? await this.#database.leader() : members[0];
    this.#schema ??= await ask(port, 'get_schema', [schema]);
    const typeOf = (column: string) => this.#schema.tables[table]?.columns[column]?.type ?? 'uuid';

    const conditions = Object.entries(where).map(([column, value]) => condition(column, value, typeOf(column)));
    const [result] = await ask(port, 'transact', [schema, { op: 'select', table, where: conditions }]);
    if (result.error) throw new Error(`Cannot read ${table}: ${result.error}: ${result.details}`);
    return result.rows.map((row) =>
      Object.fromEntries(Object.entries(row).map(([column, datum]) => [column, decode(datum, typeOf(column))])),
    );
  }

  /** The one matching row, or undefined. */
  async find(table: string, where: Where = {}) {
    const rows = await this.rows(table, where);
    if (rows.length > 1) throw new Error(`${rows.length} rows of ${table} match ${JSON.stringify(where)}`);
    return rows[0];
  }

  /** The rows that a column of references points to. */
  async follow(table: string, uuids: string | string[]) {
    return Promise.all([uuids].flat().map((_uuid) => this.find(table, { _uuid })));
  }
}

export class NorthboundReader extends OvnReader {
  switchOf(network: Ref) {
    return this.find('Logical_Switch', { name: `neutron-${idOf(network)}` });
  }

  portOf(port: Ref) {
    return this.find('Logical_Switch_Port', { name: idOf(port) });
  }

  routerOf(router: Ref) {
    return this.find('Logical_Router', { name: `neutron-${idOf(router)}` });
  }

  routerPortOf(port: Ref) {
    return this.find('Logical_Router_Port', { name: `lrp-${idOf(port)}` });
  }

  portGroupOf(securityGroup: Ref) {
    return this.find('Port_Group', { name: `pg_${idOf(securityGroup).replaceAll('-', '_')}` });
  }

  /** The subnet's own row, not those of its ports with extra options. */
  async dhcpOptionsOf(subnet: Ref) {
    const rows = await this.rows('DHCP_Options', { external_ids: { subnet_id: idOf(subnet) } });
    return rows.find((row) => !row.external_ids.port_id);
  }
}

export class SouthboundReader extends OvnReader {
  bindingOf(port: Ref) {
    return this.find('Port_Binding', { logical_port: idOf(port) });
  }
}
