import { randomUUID } from 'node:crypto';
import type { Credentials } from '@deuteron/platform/policy';
import { defineTopic, RemoteFailure, RpcClient, type RequestTo } from '@deuteron/platform/messaging';
import { ApiError, ServiceUnavailable, type Caller, type CheckedWrite } from '@deuteron/platform/rest';
import { Config, createLogger, Unavailable } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { IsObject, IsString } from 'class-validator';
import { VpnOptions } from '../options.js';

const log = createLogger('vpn');

/** The gateway's calls to `vpnaas`. A refusal comes back as a `RemoteFailure` with the HTTP status as its `status`. */
export const VPNAAS = defineTopic<{
  /** Replies with the body of the HTTP response. */
  write(args: WriteRequest): unknown;
  add_router(args: HostingRequest): void;
  remove_router(args: HostingRequest): void;
}>({ topic: 'deuteron-vpnaas', version: '1.0' });

class OnBehalf {
  @IsObject() credentials!: Credentials;
}

export class WriteRequest extends OnBehalf {
  /** The resource's plural. */
  @IsString() collection!: string;
  @IsObject() write!: CheckedWrite;
}

export class HostingRequest extends OnBehalf {
  @IsString() agent_id!: string;
  @IsString() router_id!: string;
}

@Injectable()
export class VpnaasClient {
  readonly #timeoutMs: number;

  constructor(
    private readonly rpc: RpcClient,
    config: Config,
  ) {
    this.#timeoutMs = config.get(VpnOptions).vpnaas_timeout * 1000;
  }

  /** The ids of a create are picked here, so that it can be taken back when its outcome is unknown. */
  write(caller: Caller, collection: string, write: CheckedWrite): Promise<unknown> {
    const request = { credentials: caller.authority.credentials, collection };
    if (write.verb !== 'create') return this.#call({ method: 'write', args: { ...request, write } });
    const bodies = write.bodies.map((body) => ({ ...body, id: randomUUID() }));
    return this.#call({ method: 'write', args: { ...request, write: { ...write, bodies } } }, () => {
      for (const { id } of bodies) this.#withdraw({ ...request, write: { verb: 'delete', id } });
    });
  }

  changeHosting(
    caller: Caller,
    method: 'add_router' | 'remove_router',
    agent_id: string,
    router_id: string,
  ): Promise<unknown> {
    return this.#call({ method, args: { credentials: caller.authority.credentials, agent_id, router_id } });
  }

  async #call({ method, args }: RequestTo<typeof VPNAAS>, onSilence?: () => void): Promise<unknown> {
    try {
      return await this.rpc.call(VPNAAS, method, args, { timeoutMs: this.#timeoutMs });
    } catch (error) {
      if (error instanceof RemoteFailure && typeof error.kwargs.status === 'number')
        throw new ApiError(error.kwargs.status, error.type, error.message);
      if (!(error instanceof Unavailable)) throw error;
      log.warn(`vpnaas did not answer: ${error.message}`);
      onSilence?.();
      throw new ServiceUnavailable(
        'The vpnaas service did not answer, so the change may or may not be made: look before you try again.',
      );
    }
  }

  #withdraw(request: WriteRequest): void {
    this.rpc
      .cast(VPNAAS, 'write', request)
      .catch((error: unknown) => log.warn({ err: error }, 'A create of unknown outcome could not be taken back'));
  }
}
