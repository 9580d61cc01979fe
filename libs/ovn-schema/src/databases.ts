import { accessSync, constants } from 'node:fs';
import {
  Operations,
  OvsdbClient,
  type ClientOptions,
  type Monitor,
  type MonitoredRow,
  type TlsFiles,
} from '@deuteron/platform/ovsdb';
import { StartupError, type Config } from '@deuteron/platform/runtime';
import { NORTHBOUND } from './northbound.generated.js';
import { OvnConnectionOptions, OvsdbLivenessOptions } from './options.js';
import { SOUTHBOUND } from './southbound.generated.js';
import { VSWITCH } from './vswitch.generated.js';

export type Northbound = typeof NORTHBOUND.tables;
export type Southbound = typeof SOUTHBOUND.tables;
export type Vswitch = typeof VSWITCH.tables;

/** A row with the columns that the monitor `M` asks for. */
export type NorthboundRow<M, N extends keyof Northbound & keyof M> = MonitoredRow<Northbound, M, N>;
export type SouthboundRow<M, N extends keyof Southbound & keyof M> = MonitoredRow<Southbound, M, N>;

/** Builders of each database's operations. */
export const nb = new Operations<Northbound>();
export const sb = new Operations<Southbound>();
export const vswitch = new Operations<Vswitch>();

/** A client, not yet started, that follows the cluster's leader. */
export function openNorthbound<const M extends Monitor<Northbound>>(
  config: Config,
  monitor: M,
  overrides?: Partial<ClientOptions>,
): OvsdbClient<Northbound, M> {
  return new OvsdbClient(NORTHBOUND, monitor, { ...ovnOptions(config, 'nb'), leaderOnly: true, ...overrides });
}

/** A client, not yet started, of any member or relay. Each has locks of its own, so none is taken there. */
export function openSouthbound<const M extends Monitor<Southbound>>(
  config: Config,
  monitor: M,
  overrides?: Partial<ClientOptions>,
): OvsdbClient<Southbound, M> {
  return new OvsdbClient(SOUTHBOUND, monitor, { ...ovnOptions(config, 'sb'), leaderOnly: false, ...overrides });
}

/** A client, not yet started, of a node's own Open vSwitch database. */
export function openVswitch<const M extends Monitor<Vswitch>>(
  config: Config,
  monitor: M,
  endpoint: string,
): OvsdbClient<Vswitch, M> {
  return new OvsdbClient(VSWITCH, monitor, { ...timeouts(config), endpoints: [endpoint], leaderOnly: false });
}

function timeouts(config: Config) {
  return {
    silenceMs: config.get(OvsdbLivenessOptions).ovsdb_silence_timeout * 1000,
    transactionMs: config.get(OvnConnectionOptions).ovsdb_connection_timeout * 1000,
  };
}

function ovnOptions(config: Config, database: 'nb' | 'sb') {
  const options = config.get(OvnConnectionOptions);
  const endpoints = options[`ovn_${database}_connection`];
  const secure = endpoints.some((endpoint) => endpoint.startsWith('ssl:'));
  return { ...timeouts(config), endpoints, tls: secure ? tlsFiles(options, database) : undefined };
}

function tlsFiles(options: OvnConnectionOptions, database: 'nb' | 'sb'): TlsFiles {
  const readable = (kind: 'private_key' | 'certificate' | 'ca_cert') => {
    const option = `ovn_${database}_${kind}` as const;
    const path = options[option];
    try {
      accessSync(path, constants.R_OK);
      return path;
    } catch {
      const problem = path ? `names ${path}, which cannot be read` : 'is not set';
      throw new StartupError(`[ovn] ovn_${database}_connection uses ssl, but ${option} ${problem}`);
    }
  };
  return {
    privateKey: readable('private_key'),
    certificate: readable('certificate'),
    caCertificate: readable('ca_cert'),
  };
}
