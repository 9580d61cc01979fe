import { readFileSync } from 'node:fs';
import { createSecureContext, type TlsOptions } from 'node:tls';
import {
  BoolOption,
  messageOf,
  oldestTlsVersion,
  Section,
  StartupError,
  StringOption,
  TLS_VERSION,
  TLS_VERSION_RULE,
  type Config,
} from '@deuteron/platform/runtime';
import { Matches } from 'class-validator';

@Section('DEFAULT')
class TlsSwitch {
  @BoolOption('Whether the API speaks HTTPS, with the files of [ssl].')
  use_ssl = false;
}

@Section('ssl')
class TlsFiles {
  @StringOption("PEM file with the API's certificate and its chain.", { formerly: ['DEFAULT.ssl_cert_file'] })
  cert_file?: string;

  @StringOption("PEM file with the API's private key, unless cert_file holds that too.", {
    formerly: ['DEFAULT.ssl_key_file'],
  })
  key_file?: string;

  @StringOption('PEM file with a CA certificate. If it is set, every client must show a certificate signed by it.', {
    formerly: ['DEFAULT.ssl_ca_file'],
  })
  ca_file?: string;

  @StringOption("The ciphers to offer, in OpenSSL's notation.")
  ciphers?: string;

  @StringOption('The oldest version of TLS to accept: TLSv1_2, which is also the least, or TLSv1_3.')
  @Matches(TLS_VERSION, { message: TLS_VERSION_RULE })
  version = '';
}

function readPem(config: Config, option: 'cert_file' | 'key_file' | 'ca_file'): Buffer | undefined {
  const path = config.get(TlsFiles)[option];
  try {
    return path ? readFileSync(path) : undefined;
  } catch (error) {
    throw config.invalid(TlsFiles, option, `cannot be read: ${messageOf(error)}`);
  }
}

/** What the API's server needs to speak TLS, if it is to. */
export function tlsOf(config: Config): TlsOptions | undefined {
  if (!config.get(TlsSwitch).use_ssl) return undefined;
  const cert = readPem(config, 'cert_file');
  if (!cert) throw config.invalid(TlsSwitch, 'use_ssl', 'needs [ssl] cert_file');
  const key = readPem(config, 'key_file') ?? cert;
  const { ciphers, version } = config.get(TlsFiles);
  const context = {
    cert,
    key,
    ca: readPem(config, 'ca_file'),
    ciphers: ciphers || undefined,
    minVersion: oldestTlsVersion(version),
  };
  try {
    createSecureContext(context);
  } catch (error) {
    throw new StartupError(`the certificate, key and ciphers of [ssl] cannot be used: ${messageOf(error)}`);
  }
  return { ...context, requestCert: context.ca !== undefined };
}
