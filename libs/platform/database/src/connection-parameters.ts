import { homedir } from 'node:os';
import { unescape } from 'node:querystring';
import { messageOf } from '@deuteron/platform/runtime';
import { readOptionFile } from './option-file.js';

/** By PyMySQL's names, and for what only an option file can say, by the file's. None is empty. */
export type Parameters = ReadonlyMap<string, string>;

/** SQLAlchemy's grammar, which unlike a web URL lets a password hold `/`, `?` and `#` unescaped. */
const CONNECTION =
  /^[\w+]+:\/\/(?:(?<user>[^:/]*)(?::(?<password>[^@]*))?@)?(?:\[(?<ipv6>[^\]]+)\]|(?<host>[^/:?@]*))(?::(?<port>\d+))?(?:\/(?<database>[^?]*))?(?:\?(?<query>.*))?$/;

const FORMER_NAMES = new Map(Object.entries({ db: 'database', passwd: 'password' }));

const HONOURED = [
  ...['user', 'password', 'host', 'port', 'database', 'unix_socket', 'bind_address'],
  ...['read_default_file', 'read_default_group'],
  ...['ssl', 'ssl_disabled', 'ssl_ca', 'ssl_capath', 'ssl_cert', 'ssl_key', 'ssl_key_password', 'ssl_cipher'],
  ...['ssl_verify_cert', 'ssl_verify_identity', 'ssl_check_hostname'],
];

/** Parameters that change nothing that is stored or protected, with the values for which that holds. */
const HARMLESS = new Map(
  Object.entries({
    charset: /^utf-?8(mb[34])?$/i,
    plugin: /^dbcounter$/,
    // [deuteron] sql_timeout bounds every wait.
    connect_timeout: /^\d+$/,
    read_timeout: /^\d+$/,
    write_timeout: /^\d+$/,
    max_allowed_packet: /^\d+$/,
    use_unicode: /./,
    binary_prefix: /./,
    local_infile: /./,
    program_name: /./,
  }),
);

const ADDRESS_OPTIONS = new Map(
  Object.entries({
    user: 'user',
    password: 'password',
    host: 'host',
    port: 'port',
    database: 'database',
    socket: 'unix_socket',
    'bind-address': 'bind_address',
  }),
);

const TLS_OPTIONS = new Map(
  Object.entries({
    ssl: 'ssl-required',
    'enable-ssl': 'ssl-required',
    'ssl-ca': 'ssl_ca',
    'ssl-capath': 'ssl_capath',
    'ssl-cert': 'ssl_cert',
    'ssl-key': 'ssl_key',
    'ssl-password': 'ssl_key_password',
    'ssl-cipher': 'ssl_cipher',
    'ssl-verify-server-cert': 'ssl-verify-server-cert',
    'ssl-mode': 'ssl-mode',
    'tls-version': 'tls-version',
  }),
);

/** The groups that every client of MariaDB reads. */
const CLIENT_GROUPS = ['client', 'client-server', 'client-mariadb'];

/** What a connection URL, more query parameters and the option file that they name say, in that order of authority. */
export function connectionParameters(url: string, moreQuery: string): Parameters {
  const parts = CONNECTION.exec(url)?.groups;
  if (!parts) throw new Error('it is not a URL; write an @ in its password as %40');
  const { user, password, ipv6, host = ipv6, port, database, query = '' } = parts;
  const address = Object.entries({ user, password, host, port, database }).flatMap(([name, text]) =>
    text ? [[name, unescape(text)] as const] : [],
  );
  const given = queryParameters(`${query}&${moreQuery}`);
  return new Map([...fileParameters(given), ...address, ...given]);
}

function queryParameters(query: string): Parameters {
  const parameters = new Map<string, string>();
  for (const [spelling, value] of new URLSearchParams(query)) {
    const name = FORMER_NAMES.get(spelling) ?? spelling;
    if (!HONOURED.includes(name) && !HARMLESS.has(name)) {
      // What does not look like a name may be a part of a password.
      throw new Error(`${/^[\w-]+$/.test(name) ? `the parameter ${name}` : 'one of its parameters'} is not supported`);
    }
    // SQLAlchemy drops a parameter without a value.
    if (value === '') continue;
    if (HARMLESS.get(name)?.test(value) === false) throw new Error(`${name}=${value} is not supported`);
    if (HARMLESS.has(name)) continue;
    if ((parameters.get(name) ?? value) !== value) throw new Error(`the parameter ${name} has two values`);
    parameters.set(name, value);
  }
  return parameters;
}

/**
 * PyMySQL reads one group of one file, and so only that says where the server is. A demand for TLS counts wherever
 * MariaDB's own client would find it.
 */
function fileParameters(given: Parameters): Parameters {
  const parameters = new Map<string, string>();
  const named = given.get('read_default_group')?.toLowerCase();
  const path = given.get('read_default_file') ?? (named && '/etc/my.cnf');
  if (!path) return parameters;
  let options;
  try {
    options = readOptionFile(path.replace(/^~(?=\/)/, homedir()));
  } catch (cause) {
    throw new Error(`read_default_file cannot be read: ${messageOf(cause)}`, { cause });
  }
  if (named && named !== 'client' && !options.some(({ group }) => group === named)) {
    throw new Error(`read_default_group names [${named}], which has no options in ${path}`);
  }
  const own = ['default', named ?? 'client'];
  const groups = [...CLIENT_GROUPS.filter((group) => !own.includes(group)), ...own];
  for (const { group, name, value, included } of groups.flatMap((each) =>
    options.filter(({ group }) => group === each),
  )) {
    const tls = TLS_OPTIONS.get(name);
    const address = !included && own.includes(group) ? ADDRESS_OPTIONS.get(name) : undefined;
    if (value === '') parameters.delete(tls ?? address ?? name);
    else if (tls) parameters.set(tls, value ?? 'true');
    else if (address && value) parameters.set(address, value);
    else if (/^(ssl|tls)/.test(name)) throw new Error(`the option ${name} of read_default_file is not supported`);
  }
  return parameters;
}
