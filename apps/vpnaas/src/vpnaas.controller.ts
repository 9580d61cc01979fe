import type { Transaction } from '@deuteron/platform/database';
import { RemoteFailure, RpcController, RpcMethod } from '@deuteron/platform/messaging';
import type { Credentials } from '@deuteron/platform/policy';
import {
  ApiCatalog,
  asApiError,
  Caller,
  HTTPNotFound,
  isRecord,
  shareOf,
  Writes,
  type CheckedWrite,
} from '@deuteron/platform/rest';
import { withProject } from '@deuteron/platform/runtime';
import {
  EndpointGroups,
  HostingRequest,
  IkePolicies,
  IpsecPolicies,
  SiteConnections,
  VPNAAS,
  VpnBackend,
  VpnServices,
  WriteRequest,
  type VpnAgents,
  type VpnWriter,
} from '@deuteron/plugins/vpn';
import type { OnModuleInit } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';

async function prepared(writer: VpnWriter, write: CheckedWrite): Promise<CheckedWrite> {
  if (write.verb === 'update') return { ...write, patch: await writer.prepare(write.patch) };
  if (write.verb === 'delete') return write;
  return { ...write, bodies: await Promise.all(write.bodies.map((body) => writer.prepare(body))) };
}

function concluded(writer: VpnWriter, write: CheckedWrite, reply: unknown): unknown {
  const shown = isRecord(reply) ? Object.values(reply).flat().filter(isRecord) : [];
  if (write.verb === 'create') writer.confirm?.(shown);
  const [updated] = shown;
  if (write.verb !== 'update' || !updated || !writer.amend) return reply;
  return { [writer.definition.singular]: writer.amend(updated, write.patch) };
}

/** Does the writes that the gateway has checked, by the steps that the gateway takes for its own. */
@RpcController(VPNAAS)
export class VpnaasController implements OnModuleInit {
  readonly #writers: readonly VpnWriter[];

  constructor(
    private readonly catalog: ApiCatalog,
    private readonly writes: Writes,
    private readonly backend: VpnBackend,
    ikePolicies: IkePolicies,
    ipsecPolicies: IpsecPolicies,
    groups: EndpointGroups,
    services: VpnServices,
    connections: SiteConnections,
  ) {
    this.#writers = [ikePolicies, ipsecPolicies, groups, services, connections];
  }

  onModuleInit(): void {
    this.catalog.api.policy.follow();
  }

  @RpcMethod(VPNAAS, 'write')
  write(@Payload() { credentials, collection, write }: WriteRequest): Promise<unknown> {
    return this.#onBehalfOf(credentials, async (caller) => {
      const writer = this.#writers.find(({ definition }) => definition.plural === collection);
      if (!writer) throw new HTTPNotFound(`vpnaas does not keep ${collection}.`);
      const reply = await this.catalog.api.writesOf(writer).apply(caller, await prepared(writer, write));
      return concluded(writer, write, reply);
    });
  }

  @RpcMethod(VPNAAS, 'add_router')
  addRouter(@Payload() request: HostingRequest): Promise<void> {
    return this.#changeHosting(request, 'add', (tx, agents) =>
      agents.addRouter(tx, request.agent_id, request.router_id),
    );
  }

  @RpcMethod(VPNAAS, 'remove_router')
  removeRouter(@Payload() request: HostingRequest): Promise<void> {
    return this.#changeHosting(request, 'remove', (tx, agents) =>
      agents.removeRouter(tx, request.agent_id, request.router_id),
    );
  }

  #changeHosting(
    { credentials, agent_id, router_id }: HostingRequest,
    verb: 'add' | 'remove',
    change: (tx: Transaction, agents: VpnAgents) => Promise<void>,
  ): Promise<void> {
    return this.#onBehalfOf(credentials, (caller) =>
      this.writes.update(`${verb}_vpn_router`, async (tx) => {
        const { agents } = this.backend;
        if (!agents) throw new HTTPNotFound('This cloud has no VPN agents.');
        await change(tx, agents);
        this.writes.announce(tx, caller, `vpn_agent.router.${verb}`, { agent: { id: agent_id, router_id } });
      }),
    );
  }

  async #onBehalfOf<T>(credentials: Credentials, work: (caller: Caller) => Promise<T>): Promise<T> {
    try {
      const caller = new Caller(this.catalog.api.policy.for(credentials));
      return await withProject(shareOf(credentials), () => caller.withRemoteChecks('write', () => work(caller)));
    } catch (error) {
      const { status, type, message } = asApiError(error);
      throw status === 500 ? error : new RemoteFailure(type, message, { kwargs: { status } });
    }
  }
}
