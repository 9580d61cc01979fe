import { IkePolicyRow, IpsecPolicyRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { isRecord, type Caller, type Item, type UpdateBody } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { checkNoConnectionUses } from '../connections/users.js';
import { IKEPolicyInUse, IPsecPolicyInUse } from '../errors.js';
import { readIkePolicies, readIpsecPolicies } from '../readers.js';
import { VpnWriter, type Identified } from '../writer.js';
import { ikePolicies, ipsecPolicies, type IkePolicy, type IpsecPolicy } from './policy.resource.js';

type Lifetime = IkePolicy['lifetime'];

const DEFAULT_LIFETIME: Lifetime = { units: 'seconds', value: 3600 };

function asColumns<Values extends { lifetime?: Partial<Lifetime> }>(
  values: Values,
  before = DEFAULT_LIFETIME,
): Values & Pick<IkePolicyRow, 'lifetime_units' | 'lifetime_value'> {
  const { units, value } = { ...before, ...values.lifetime };
  return { ...values, lifetime_units: units, lifetime_value: Number(value) };
}

function withLifetimeAsSent(shown: Item, { lifetime }: Item): Item {
  if (!isRecord(lifetime) || !isRecord(shown.lifetime)) return shown;
  return { ...shown, lifetime: { ...shown.lifetime, ...lifetime } };
}

/** A policy that a connection uses can be neither changed nor deleted. */
@Injectable()
export class IkePolicies extends VpnWriter<typeof ikePolicies> {
  readonly definition = ikePolicies;
  readonly read = readIkePolicies;
  protected readonly quota = 'ikepolicy';
  override readonly amend = withLifetimeAsSent;

  protected insert(tx: Transaction, _caller: Caller, body: Identified<typeof ikePolicies>): Promise<void> {
    return tx.insert(IkePolicyRow, [asColumns(body)]);
  }

  async update(
    tx: Transaction,
    caller: Caller,
    { id, lifetime }: IkePolicy,
    patch: UpdateBody<typeof ikePolicies>,
  ): Promise<void> {
    await checkNoConnectionUses(tx, caller, id, IKEPolicyInUse, 'ikepolicy_id');
    await tx.update(IkePolicyRow, { id }, asColumns(patch, lifetime));
  }

  async delete(tx: Transaction, caller: Caller, { id }: IkePolicy): Promise<void> {
    await checkNoConnectionUses(tx, caller, id, IKEPolicyInUse, 'ikepolicy_id');
    await tx.delete(IkePolicyRow, { id });
  }
}

@Injectable()
export class IpsecPolicies extends VpnWriter<typeof ipsecPolicies> {
  readonly definition = ipsecPolicies;
  readonly read = readIpsecPolicies;
  protected readonly quota = 'ipsecpolicy';
  override readonly amend = withLifetimeAsSent;

  protected insert(tx: Transaction, _caller: Caller, body: Identified<typeof ipsecPolicies>): Promise<void> {
    return tx.insert(IpsecPolicyRow, [asColumns(body)]);
  }

  async update(
    tx: Transaction,
    caller: Caller,
    { id, lifetime }: IpsecPolicy,
    patch: UpdateBody<typeof ipsecPolicies>,
  ): Promise<void> {
    await checkNoConnectionUses(tx, caller, id, IPsecPolicyInUse, 'ipsecpolicy_id');
    await tx.update(IpsecPolicyRow, { id }, asColumns(patch, lifetime));
  }

  async delete(tx: Transaction, caller: Caller, { id }: IpsecPolicy): Promise<void> {
    await checkNoConnectionUses(tx, caller, id, IPsecPolicyInUse, 'ipsecpolicy_id');
    await tx.delete(IpsecPolicyRow, { id });
  }
}
