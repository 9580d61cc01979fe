/** How a request's method and path become CADF's action and type of target. */
import type { Config } from '@deuteron/platform/runtime';
import type { Route } from '../route.js';
import { AuditOptions } from './options.js';

export interface AuditMap {
  /** By a path's last segment, or by that and the method, as in `tags/put`. */
  readonly actions: ReadonlyMap<string, string>;
  /** What one member of each collection is called. */
  readonly collections: ReadonlyMap<string, string>;
  readonly serviceType: string;
}

const ACTIONS: Partial<Record<string, string>> = { PUT: 'update', PATCH: 'update', DELETE: 'delete', HEAD: 'read' };

/** A map that names no file. A collection is a segment that an id can follow. */
export function mapOfRoutes(routes: readonly Pick<Route, 'path'>[]): AuditMap {
  const names = routes.flatMap(({ path }) => path.replaceAll('_', '-').match(/[^/:]+(?=\/:)/g) ?? []);
  const singular = (name: string) => name.replace(/ies$/, 'y').replace(/s$/, '');
  return {
    actions: new Map(),
    collections: new Map(names.map((name) => [name, singular(name)])),
    serviceType: 'service/network',
  };
}

/** Undefined if no file is named. */
export function readAuditMap(config: Config): AuditMap | undefined {
  const { audit_map_file } = config.get(AuditOptions);
  if (!audit_map_file) return undefined;
  const path = config.findFile(audit_map_file);
  if (!path) throw config.invalid(AuditOptions, 'audit_map_file', 'does not exist');
  const settings = config.readIni(path, 'audit map');
  const entriesOf = (wanted: string) =>
    new Map(settings.filter(({ section }) => section === wanted).map(({ name, text }) => [name, text]));
  const endpoints = entriesOf('service_endpoints');
  const chosen = endpoints.get(entriesOf('DEFAULT').get('target_endpoint_type') ?? '');
  return {
    actions: entriesOf('custom_actions'),
    collections: entriesOf('path_keywords'),
    serviceType: endpoints.get('network') ?? chosen ?? 'unknown',
  };
}

const segmentsOf = (path: string) =>
  path
    .split('/')
    .filter(Boolean)
    .map((segment) => segment.replace(/\.json$/, ''));

/** The API takes dashes and underscores alike, so a spelling must not change what an event says. */
function spelledAsIn(names: ReadonlyMap<string, string>, segment: string): string | undefined {
  return [segment, segment.replaceAll('_', '-'), segment.replaceAll('-', '_')].find((each) => names.has(each));
}

export function actionOf({ actions, collections }: AuditMap, method: string, path: string): string {
  const last = segmentsOf(path).at(-1) ?? '';
  const custom = spelledAsIn(actions, `${last}/${method.toLowerCase()}`) ?? spelledAsIn(actions, last);
  if (custom !== undefined) return actions.get(custom) ?? 'unknown';
  const isCollection = spelledAsIn(collections, last) !== undefined;
  if (method === 'POST') return isCollection ? 'create' : 'update';
  if (method === 'GET') return isCollection ? 'read/list' : 'read';
  return ACTIONS[method] ?? 'unknown';
}

/** As in `service/network/ports/port`, which names collections and their members, and no id. */
export function targetTypeOf({ collections, serviceType }: AuditMap, path: string): string {
  if (serviceType === 'unknown') return serviceType;
  const known = segmentsOf(path).map((segment) => spelledAsIn(collections, segment));
  const parts = known.flatMap((collection, index) => collection ?? collections.get(known[index - 1] ?? '') ?? []);
  return [serviceType, ...parts].join('/');
}
