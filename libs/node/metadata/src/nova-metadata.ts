import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { createSecureContext } from 'node:tls';
import {
  Config,
  messageOf,
  StartupError,
  trustedAuthorities,
  Unavailable,
  withDeadline,
} from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { Pool } from 'undici';
import type { Instance } from './bindings.js';
import { NovaMetadataOptions, TimeoutOptions } from './options.js';

const NOVA = "Nova's metadata service";
const MAX_ANSWER_BYTES = 16 * 2 ** 20;
const RELAYED_HEADERS = ['content-type', 'content-encoding', 'allow', 'retry-after'];

export interface MetadataRequest {
  readonly method: string;
  readonly path: string;
  readonly body: Buffer;
  readonly address: string;
  readonly instance: Instance;
}

export interface MetadataResponse {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | string[]>>;
  readonly body: Buffer | string;
}

export class NovaTimeout extends Unavailable {}

/** Asks Nova in an instance's name. No header of the instance's goes along, so it cannot claim to be another. */
@Injectable()
export class NovaMetadata {
  private readonly pool: Pool;
  private readonly secret: string;
  private readonly deadlineMs: number;

  constructor(config: Config) {
    const options = config.get(NovaMetadataOptions);
    const { nova_metadata_protocol: protocol, nova_metadata_host: host, nova_metadata_port: port } = options;
    this.secret = options.metadata_proxy_shared_secret;
    this.deadlineMs = config.get(TimeoutOptions).timeout_server * 1000;
    this.pool = new Pool(`${protocol}://${isIPv6(host) ? `[${host}]` : host}:${port}`, {
      connect: protocol === 'https' ? tlsOptions(options) : {},
      maxResponseSize: MAX_ANSWER_BYTES,
    });
  }

  /** Rejects with `NovaTooSlow`, or with another `Unavailable`. */
  async ask(request: MetadataRequest): Promise<MetadataResponse> {
    const giveUp = new AbortController();
    const timeout = () => new NovaTimeout(NOVA, `no answer within ${this.deadlineMs / 1000} s`);
    try {
      return await withDeadline(this.exchange(request, giveUp.signal), this.deadlineMs, timeout);
    } catch (cause) {
      giveUp.abort();
      throw cause instanceof NovaTimeout ? cause : new Unavailable(NOVA, messageOf(cause), { cause });
    }
  }

  async close(): Promise<void> {
    await this.pool.destroy();
  }

  private async exchange(
    { method, path, body, address, instance }: MetadataRequest,
    signal: AbortSignal,
  ): Promise<MetadataResponse> {
    const headers = {
      'X-Forwarded-For': address,
      'X-Instance-ID': instance.id,
      'X-Tenant-ID': instance.projectId,
      'X-Instance-ID-Signature': createHmac('sha256', this.secret).update(instance.id).digest('hex'),
    };
    const reply = await this.pool.request({ method, path, headers, body, signal });
    const relayed = Object.entries(reply.headers).flatMap(([name, value]) =>
      value !== undefined && RELAYED_HEADERS.includes(name) ? [[name, value] as const] : [],
    );
    return {
      status: reply.statusCode,
      headers: Object.fromEntries(relayed),
      body: Buffer.from(await reply.body.arrayBuffer()),
    };
  }
}

function tlsOptions(options: NovaMetadataOptions) {
  const read = (file: string) => (file ? readFileSync(file) : undefined);
  const { auth_ca_cert, nova_client_cert, nova_client_priv_key, nova_metadata_insecure } = options;
  if (!nova_client_cert !== !nova_client_priv_key) {
    throw new StartupError('[DEFAULT] nova_client_cert and nova_client_priv_key must be set together');
  }
  try {
    const files = {
      ca: trustedAuthorities(auth_ca_cert),
      cert: read(nova_client_cert),
      key: read(nova_client_priv_key),
    };
    return { secureContext: createSecureContext(files), rejectUnauthorized: !nova_metadata_insecure };
  } catch (error) {
    throw new StartupError(
      `[DEFAULT] auth_ca_cert, nova_client_cert or nova_client_priv_key cannot be used: ${messageOf(error)}`,
    );
  }
}
