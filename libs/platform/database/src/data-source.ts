import { readFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { messageOf, StartupError, type Config } from '@deuteron/platform/runtime';
import mysql, { type SslOptions } from 'mysql2';
import { DataSource, getMetadataArgsStorage, type MigrationInterface } from 'typeorm';
import { DatabaseOptions, SqlDeadlineOptions } from './options.js';

/** SQLAlchemy's grammar, which unlike a web URL lets a password hold `/`, `?` and `#` unescaped. */
const CONNECTION =
  /^[\w+]+:\/\/(?:(?<user>[^:/]*)(?::(?<password>[^@]*))?@)?(?:\[(?<ipv6>[^\]]+)\]|(?<host>[^/:?@]*))(?::(?<port>\d+))?\/(?<name>[^?]+)(?:\?(?<query>.*))?$/;

function readPem(name: string, path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new StartupError(`${name} in [database] connection cannot be read: ${messageOf(error)}`);
  }
}

/**
 * mysql2 tells TLS nothing of a host that is an IP address, so its certificate would be checked against "localhost".
 * Node's other source for the name is the socket's `_host`, which it sets only when it resolves one.
 */
function namedSocket({ config: { host, port } }: { config: { host: string; port: number } }): Socket {
  return Object.assign(connect({ host, port, noDelay: true, keepAlive: true }), { _host: host });
}

function tlsOf(query: URLSearchParams): SslOptions | undefined {
  const [ca, cert, key] = ['ssl_ca', 'ssl_cert', 'ssl_key'].map((name) => {
    const path = query.get(name);
    return path === null ? undefined : readPem(name, path);
  });
  if (!ca && !cert) return undefined;
  const enabled = (name: string): boolean => !/^(false|0|no|off)$/i.test(query.get(name) ?? '');
  const verify = ca !== undefined && enabled('ssl_verify_cert');
  const verifyIdentity = verify && enabled('ssl_check_hostname') && enabled('ssl_verify_identity');
  return { ca, cert, key, rejectUnauthorized: verify, verifyIdentity };
}

/** An unconnected data source for the configured database, with every entity that has been imported. */
export function createDataSource(config: Config, migrations: (new () => MigrationInterface)[] = []): DataSource {
  const { connection, max_pool_size, max_overflow } = config.get(DatabaseOptions);
  const parts = CONNECTION.exec(connection)?.groups;
  if (!parts) throw new StartupError('[database] connection is not a URL; write an @ in its password as %40');
  const query = new URLSearchParams(parts.query);
  const ssl = tlsOf(query);
  const stream = ssl && !query.has('unix_socket') ? namedSocket : undefined;
  return new DataSource({
    type: 'mariadb',
    driver: mysql,
    host: parts.ipv6 ?? parts.host,
    port: Number(parts.port ?? 3306),
    socketPath: query.get('unix_socket') ?? undefined,
    username: unescape(parts.user ?? ''),
    password: unescape(parts.password ?? ''),
    database: unescape(parts.name ?? ''),
    ssl,
    charset: 'utf8mb4_general_ci',
    dateStrings: true,
    bigNumberStrings: false,
    multipleStatements: true,
    trace: false,
    connectTimeout: config.get(SqlDeadlineOptions).sql_timeout * 1000,
    poolSize: max_pool_size === 0 || max_overflow < 0 ? 100 : max_pool_size + max_overflow,
    extra: { maxIdle: max_pool_size, decimalNumbers: true, enableKeepAlive: true, stream },
    entities: getMetadataArgsStorage().tables.map(({ target }) => target),
    migrations,
    migrationsTableName: 'deuteron_migrations',
    synchronize: false,
  });
}
