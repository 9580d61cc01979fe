import { readFileSync } from 'node:fs';
import { createSecureContext, type SecureContext } from 'node:tls';
import { messageOf, StartupError, trustedAuthorities } from '@deuteron/platform/runtime';
import type { SessionOptions } from './options.js';

export interface TlsSettings {
  rejectUnauthorized: boolean;
  /** A function, because loading the system's authorities is wasted on a peer that speaks plain HTTP. */
  secureContext: () => SecureContext;
}

/** Checks the files that a section names now, so that a bad one stops the start and not the first call. */
export function loadTls(section: string, options: SessionOptions): TlsSettings {
  const rejectUnauthorized = !options.insecure;
  if (!options.cafile && !options.certfile) return { rejectUnauthorized, secureContext: () => contextOf(options) };
  try {
    const context = contextOf(options);
    return { rejectUnauthorized, secureContext: () => context };
  } catch (error) {
    const files = (['cafile', 'certfile', 'keyfile'] as const).filter((name) => options[name]);
    const named = files.map((name) => `${name} = ${String(options[name])}`).join(', ');
    throw new StartupError(`[${section}] cannot use ${named}: ${messageOf(error)}`);
  }
}

function contextOf({ cafile, certfile, keyfile }: SessionOptions): SecureContext {
  return createSecureContext({
    ca: trustedAuthorities(cafile),
    ...(certfile && { cert: readFileSync(certfile), key: readFileSync(keyfile ?? certfile) }),
  });
}
