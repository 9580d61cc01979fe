import { X509Certificate } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { getCACertificates, type SecureVersion } from 'node:tls';

const CERTIFICATE = /-----BEGIN (?:TRUSTED |X509 )?CERTIFICATE-----/;

/** oslo's names of TLS versions, in lower case. Nothing older than 1.2 is ever spoken. */
const VERSIONS = new Map<string, SecureVersion>([
  ...['', 'sslv23', 'tlsv1', 'tlsv1_1', 'tlsv1_2'].map((name) => [name, 'TLSv1.2'] as const),
  ['tlsv1_3', 'TLSv1.3'],
]);

export const TLS_VERSION = new RegExp(`^(${[...VERSIONS.keys()].join('|')})$`, 'i');
export const TLS_VERSION_RULE = 'must be TLSv1_2 or TLSv1_3';

/** The oldest version that an option such as `ssl_version` allows. */
export function oldestTlsVersion(name: string): SecureVersion {
  const version = VERSIONS.get(name.toLowerCase());
  if (!version) throw new SyntaxError(`the TLS version ${TLS_VERSION_RULE}`);
  return version;
}

/**
 * The authorities that a TLS client trusts: those in the named PEM files and folders, or else the system's, which
 * SSL_CERT_FILE and SSL_CERT_DIR can move and NODE_EXTRA_CA_CERTS adds to. Left to itself, Node uses a list of its own.
 */
export function trustedAuthorities(...paths: (string | undefined)[]): string[] {
  const named = paths.flatMap((path) => (path ? [path] : []));
  if (named.length > 0) return named.flatMap(readAuthorities);
  // OpenSSL takes a list of folders here, and Node only one.
  const folders = process.env.SSL_CERT_DIR?.split(':') ?? [];
  const listed = folders.length > 1 ? folders.filter(isFolder).flatMap(certificatesIn) : [];
  return [...getCACertificates('system'), ...listed, ...getCACertificates('extra')];
}

function readAuthorities(path: string): string[] {
  const pems = isFolder(path) ? certificatesIn(path) : [readFileSync(path, 'utf8')];
  // Node would take a file without a certificate and then trust no one; parsing it throws instead.
  if (pems.length === 0) throw new Error(`${path} holds no certificate`);
  for (const pem of pems) new X509Certificate(pem);
  return pems;
}

function certificatesIn(folder: string): string[] {
  return readdirSync(folder).flatMap((name) => {
    try {
      const text = readFileSync(join(folder, name), 'utf8');
      return CERTIFICATE.test(text) ? [text] : [];
    } catch {
      // Such a folder may also hold keys that are not ours to read, other folders and dead links.
      return [];
    }
  });
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
