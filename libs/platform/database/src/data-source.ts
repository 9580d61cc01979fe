import { readFileSync } from 'node:fs';
import { unescape } from 'node:querystring';
import { StartupError, type Config } from '@deuteron/platform/runtime';
import mysql, { type SslOptions } from 'mysql2';
import { DataSource, getMetadataArgsStorage, type MigrationInterface } from 'typeorm';
import { DatabaseOptions, SqlDeadlineOptions } from './options.js';

/** SQLAlchemy's grammar, which unlike a web URL lets a password hold `/`, `?` and `#` unescaped. */
const CONNECTION =
  /^[\w+]+:\/\/(?:(?<user>[^:/]*)(?::(?<password>[^@]*))?@)?(?:\[(?<ipv6>[^\]]+)\]|(?<host>[^/:?@]*))(?::(?<port>\d+))?\/(?<name>[^?]+)(?:\?(?<query>.*))?$/;

function tlsOf(query: URLSearchParams): SslOptions | undefined {
  const [ca, cert, key] = ['ssl_ca', 'ssl_cert', 'ssl_key'].map((name) => {
    const path = query.get(name);
    return path === null ? undefined : readFileSync(path);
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
  return new DataSource({
    type: 'mariadb',
    driver: mysql,
    host: parts.ipv6 ?? parts.host,
    port: Number(parts.port ?? 3306),
    socketPath: query.get('unix_socket') ?? undefined,
    username: unescape(parts.user ?? ''),
    password: unescape(parts.password ?? ''),
    database: unescape(parts.name ?? ''),
    ssl: tlsOf(query),
    charset: 'utf8mb4_general_ci',
    dateStrings: true,
    bigNumberStrings: false,
    multipleStatements: true,
    trace: false,
    connectTimeout: config.get(SqlDeadlineOptions).sql_timeout * 1000,
    poolSize: max_pool_size === 0 || max_overflow < 0 ? 100 : max_pool_size + max_overflow,
    extra: { maxIdle: max_pool_size, decimalNumbers: true, enableKeepAlive: true },
    entities: getMetadataArgsStorage().tables.map(({ target }) => target),
    migrations,
    migrationsTableName: 'deuteron_migrations',
    synchronize: false,
  });
}
