/**
 * What a missing row or a NULL means. Upstream's schema allows both, and clouds that began on older releases have them.
 * The API, its filters and every backend read them through these functions, so that they cannot disagree.
 */
import { identifier, sql, type Sql } from '@deuteron/platform/database';
import type { JsonObject } from '@deuteron/platform/rest';
import { NO_BINDING } from './ports/bindings.js';
import type { DefaultRouteOptions } from './routing/options.js';
import type { Tables } from './tables.js';

/** A truth value that SQL computed. */
export type Flag = 0 | 1;

type ColumnName = { [Name in keyof Tables]: keyof Tables[Name] & string }[keyof Tables];

const column = (table: string, name: string): Sql => sql`${identifier(table)}.${identifier(name)}`;

/** A nullable switch, such as `enable_dhcp` or a router's `admin_state_up`, is off unless it is set. */
export function storedFlag(table: string, name: ColumnName): Sql<Flag> {
  return sql`(${column(table, name)} IS TRUE)`;
}

/** A name or domain in an optional row, such as that of `portdnses`. */
export function storedText(table: string, name: ColumnName): Sql<string> {
  return sql`IFNULL(${column(table, name)}, '')`;
}

/**
 * Ports and networks that are older than the `port_security` driver have no row, and are secured once it is loaded.
 * The API has the attribute only with the driver.
 */
export function storedPortSecurity(table: string, driverIsLoaded = true): Sql<Flag> {
  return sql`IFNULL(${column(table, 'port_security_enabled')}, ${driverIsLoaded})`;
}

/** A column of a port's active binding, which `table` is outer-joined as. */
export function storedBinding(table: string, name: keyof typeof NO_BINDING): Sql<string> {
  return sql`IFNULL(${column(table, name)}, ${NO_BINDING[name]})`;
}

/** A router without a row in `router_extra_attributes` follows the configuration. */
export function storedRouteSetting(
  table: string,
  name: keyof DefaultRouteOptions,
  options: DefaultRouteOptions,
): Sql<Flag> {
  return sql`IFNULL(${column(table, name)}, ${options[name]})`;
}

/** The `port_type` of a row of `routerports` is a copy of the port's owner. */
export function storedPortType(table: string): Sql<string> {
  return sql`IFNULL(${column(table, 'port_type')},
    (SELECT typed.device_owner FROM ports typed WHERE typed.id = ${column(table, 'port_id')}))`;
}

/** A column of JSON text, such as a binding's profile. One that is empty or unreadable has no members. */
export function storedObject(json: string | null | undefined): JsonObject {
  try {
    return json ? { ...(JSON.parse(json) as JsonObject) } : {};
  } catch {
    return {};
  }
}

export function storedZoneHints(json: string | null | undefined): string[] {
  return json ? (JSON.parse(json) as string[]) : [];
}
