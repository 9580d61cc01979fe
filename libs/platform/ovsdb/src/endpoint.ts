import { readFileSync } from 'node:fs';
import net from 'node:net';
import tls from 'node:tls';

/** `tcp:HOST[:PORT]`, `ssl:HOST[:PORT]` or `unix:PATH`, with an IPv6 address in brackets. */
export const ENDPOINT =
  /^(?:unix:(?<path>.+)|(?<scheme>tcp|ssl):(?:\[(?<ipv6>[^\]]+)\]|(?<host>[^:[\]]+))(?::(?<port>\d{1,5}))?)$/;
const DEFAULT_PORT = 6640;

/** Paths of PEM files. They are read for each connection, so renewed certificates need no restart. */
export interface TlsFiles {
  readonly privateKey: string;
  readonly certificate: string;
  readonly caCertificate: string;
}

export function dial(endpoint: string, files: TlsFiles | undefined): net.Socket {
  const parts = ENDPOINT.exec(endpoint)?.groups;
  if (!parts) throw new Error('expected tcp:HOST:PORT, ssl:HOST:PORT or unix:PATH');
  if (parts.path) return net.connect(parts.path);
  const address = { host: parts.ipv6 ?? parts.host, port: Number(parts.port ?? DEFAULT_PORT) };
  if (parts.scheme === 'tcp') return net.connect(address).setNoDelay();
  if (!files) throw new Error('ssl needs a private key, a certificate and a CA certificate');
  return tls
    .connect({
      ...address,
      key: readFileSync(files.privateKey),
      cert: readFileSync(files.certificate),
      ca: readFileSync(files.caCertificate),
      // As for every OVSDB client, the CA's signature is the identity: certificates from ovs-pki name no host.
      checkServerIdentity: () => undefined,
    })
    .setNoDelay();
}
