import { readFileSync } from 'node:fs';
import { createSecureContext, type SecureVersion } from 'node:tls';
import { messageOf, trustedAuthorities } from '@deuteron/platform/runtime';
import type { SslOptions } from 'mysql2';
import type { Parameters } from './connection-parameters.js';

export interface Tls {
  /** If not, it is used with a server that offers it. */
  readonly required: boolean;
  readonly options: SslOptions;
}

const MODES = ['DISABLED', 'PREFERRED', 'REQUIRED', 'VERIFY_CA', 'VERIFY_IDENTITY'];
const VERSIONS: SecureVersion[] = ['TLSv1.2', 'TLSv1.3'];
const MATERIAL = ['ssl_ca', 'ssl_capath', 'ssl_cert', 'ssl_key', 'ssl_cipher'];

/** The TLS that a connection's parameters ask for, or undefined if they turn it off. */
export function tlsOf(parameters: Parameters): Tls | undefined {
  const flag = (name: string) => flagOf(parameters, name);
  const mode = MODES.indexOf(parameters.get('ssl-mode')?.toUpperCase() ?? 'PREFERRED');
  if (mode < 0) throw new Error(`ssl-mode must be one of ${MODES.join(', ')}`);
  const atLeast = (name: string) => mode >= MODES.indexOf(name);

  const hasAuthority = parameters.has('ssl_ca') || parameters.has('ssl_capath');
  const nameFlags = [flag('ssl_verify_identity'), flag('ssl_check_hostname')];
  const wantsName = [...nameFlags, flag('ssl-verify-server-cert'), atLeast('VERIFY_IDENTITY')].includes(true);
  const verifyCert = flag('ssl_verify_cert');
  if (wantsName && verifyCert === false) {
    throw new Error("ssl_verify_cert is off, so the server's name cannot be checked as another parameter asks");
  }
  const verify = verifyCert ?? (wantsName || hasAuthority || flag('ssl') === true || atLeast('VERIFY_CA'));
  const nameByDefault = (hasAuthority || flag('ssl') === true) && MODES[mode] !== 'VERIFY_CA';
  const verifyIdentity = verify && (wantsName || (nameByDefault && !nameFlags.includes(false)));
  const demanded =
    verify || flag('ssl-required') === true || atLeast('REQUIRED') || MATERIAL.some((name) => parameters.has(name));

  if (flag('ssl_disabled') === true || flag('ssl') === false) {
    if (demanded) throw new Error('ssl_disabled or ssl turns TLS off, while another parameter asks for it');
    return undefined;
  }
  const options = { ...materialOf(parameters, verify), ...versionsOf(parameters) };
  try {
    createSecureContext({ ...options, ca: undefined });
  } catch (cause) {
    throw new Error(`ssl_cert, ssl_key or ssl_cipher cannot be used: ${messageOf(cause)}`, { cause });
  }
  // In PyMySQL, ssl_verify_cert=false and the like ask for TLS without a check.
  const required = demanded || [verifyCert, ...nameFlags].includes(false);
  return { required, options: { ...options, rejectUnauthorized: verify, verifyIdentity } };
}

function flagOf(parameters: Parameters, name: string): boolean | undefined {
  const text = parameters.get(name)?.trim();
  if (text === undefined) return undefined;
  if (/^(true|yes|on|y|t|1|required|optional)$/i.test(text)) return true;
  if (/^(false|no|off|n|f|0|none)$/i.test(text)) return false;
  throw new Error(`${name.replace('-required', '')} must be true or false`);
}

function materialOf(parameters: Parameters, verify: boolean) {
  const read = <T>(name: string, reader: (path: string) => T): T | undefined => {
    const path = parameters.get(name);
    try {
      return path === undefined ? undefined : reader(path);
    } catch (cause) {
      throw new Error(`${name} cannot be read: ${messageOf(cause)}`, { cause });
    }
  };
  const named = ['ssl_ca', 'ssl_capath'].flatMap((name) => read(name, trustedAuthorities) ?? []);
  const [cert, key] = ['ssl_cert', 'ssl_key'].map((name) => read(name, (path) => readFileSync(path)));
  if (key && !cert) throw new Error('ssl_key needs ssl_cert');
  return {
    ca: verify && named.length === 0 ? trustedAuthorities() : named,
    cert,
    key: key ?? cert,
    passphrase: parameters.get('ssl_key_password'),
    ciphers: parameters.get('ssl_cipher'),
  };
}

function versionsOf(parameters: Parameters) {
  const listed = parameters.get('tls-version')?.toLowerCase();
  const allowed = VERSIONS.filter((version) => listed?.includes(version.toLowerCase()) ?? true);
  if (allowed.length === 0) throw new Error(`tls-version must allow ${VERSIONS.join(' or ')}`);
  return { minVersion: allowed[0], maxVersion: allowed.at(-1) };
}
