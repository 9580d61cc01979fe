import { Subnets } from '@deuteron/core/addressing';
import { Quotas } from '@deuteron/core/quotas';
import { cidr, firstRepeated } from '@deuteron/core/resources';
import { EndpointGroupRow, EndpointRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { byIds, Invalid, text, uuid, type Caller, type Type, type UpdateBody } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { checkNoConnectionUses } from '../connections/users.js';
import { EndpointGroupInUse, InvalidEndpoint, MissingEndpoints, UnknownSubnetInGroup } from '../errors.js';
import { VpnLimits } from '../options.js';
import { idsOf, readEndpointGroups } from '../readers.js';
import { vpnLocks, VpnWriter, type Identified } from '../writer.js';
import { endpointGroups, type EndpointGroup } from './endpoint-group.resource.js';

type NewGroup = Identified<typeof endpointGroups>;

const ENDPOINT_TYPES: Partial<Record<EndpointGroup['type'], Type<string>>> = { cidr: cidr(), subnet: uuid() };

function canonical(endpoint: string, type: Type<string> = text()): string {
  try {
    return type.parse(endpoint);
  } catch (error) {
    throw error instanceof Invalid ? new InvalidEndpoint(endpoint, error.message) : error;
  }
}

function endpointsOf({ type, endpoints }: NewGroup): string[] {
  if (endpoints.length === 0) throw new MissingEndpoints();
  const spelled = endpoints.map((endpoint) => canonical(endpoint, ENDPOINT_TYPES[type]));
  const repeated = firstRepeated(spelled, (endpoint) => endpoint.toLowerCase().trimEnd());
  if (repeated !== undefined) throw new InvalidEndpoint(repeated, 'is given twice');
  return spelled;
}

@Injectable()
export class EndpointGroups extends VpnWriter<typeof endpointGroups> {
  readonly definition = endpointGroups;
  readonly read = readEndpointGroups;
  protected readonly quota = 'endpoint_group';

  constructor(
    private readonly subnets: Subnets,
    private readonly config: Config,
    quotas: Quotas,
  ) {
    super(quotas);
  }

  protected async insert(tx: Transaction, caller: Caller, group: NewGroup): Promise<void> {
    this.config.get(VpnLimits).check('max_vpn_endpoints', group.endpoints.length);
    const endpoints = endpointsOf(group);
    if (group.type === 'subnet') await this.#lockSubnets(tx, caller, endpoints);
    // The statements are sent in this order: the endpoints refer to the group.
    await Promise.all([
      tx.insert(EndpointGroupRow, [{ ...group, endpoint_type: group.type }]),
      tx.insert(
        EndpointRow,
        endpoints.map((endpoint) => ({ endpoint, endpoint_group_id: group.id })),
      ),
    ]);
  }

  update(
    tx: Transaction,
    _caller: Caller,
    { id }: EndpointGroup,
    patch: UpdateBody<typeof endpointGroups>,
  ): Promise<unknown> {
    return tx.update(EndpointGroupRow, { id }, patch);
  }

  async delete(tx: Transaction, caller: Caller, { id }: EndpointGroup): Promise<void> {
    await checkNoConnectionUses(tx, caller, id, EndpointGroupInUse, 'local_ep_group_id', 'peer_ep_group_id');
    await tx.delete(EndpointGroupRow, { id });
  }

  /** No foreign key ties an endpoint to its subnet, so a subnet's deletion takes the same lock. */
  async #lockSubnets(tx: Transaction, caller: Caller, ids: readonly string[]): Promise<void> {
    const subnets = await tx.lock(vpnLocks(ids), () => this.subnets.read(tx, byIds(caller, ids)));
    const [missing] = new Set(ids).difference(new Set(idsOf(subnets)));
    if (missing !== undefined) throw new UnknownSubnetInGroup(missing);
  }
}
