/** Who else may use a network: `shared`, `router:external` and `is_default`. */
import { EVERY_PROJECT, EXTERNAL, grantToEveryone, SHARED } from '@deuteron/core/resources';
import {
  DeviceOwner,
  ExternalNetworkRow,
  Locks,
  NetworkRbacRow,
  NetworkRow,
  PortRow,
  selectFrom,
} from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { DefaultExternalNetworkExists, ExternalNetworkInUse, InvalidSharedSetting } from './errors.js';
import type { Network, NetworkPatch } from './network.resource.js';

type Exposed = Pick<Network, 'id' | 'project_id' | 'router:external'>;

async function checkNobodyElseUses(tx: Transaction, { id, project_id }: Exposed): Promise<void> {
  const users = selectFrom('ports')
    .select('project_id')
    .where('network_id', '=', id)
    .where('device_owner', 'not like', 'network:%')
    .union(selectFrom('subnets').select('project_id').where('network_id', '=', id));
  const granted = selectFrom('networkrbacs')
    .select('target_project')
    .where('object_id', '=', id)
    .where('action', '=', SHARED);
  const others = selectFrom(users.as('users'))
    .select('project_id')
    .where('project_id', '<>', project_id)
    .where('project_id', 'not in', granted);
  if (await tx.lock(Locks.noNewReferences(NetworkRow, id), () => tx.row(others.limit(1))))
    throw new InvalidSharedSetting(id);
}

async function setShared(tx: Transaction, network: Exposed, shared: boolean): Promise<void> {
  const entry = { object_id: network.id, action: SHARED, target_project: EVERY_PROJECT };
  if (!shared && (await tx.findOne(NetworkRbacRow, entry))) await checkNobodyElseUses(tx, network);
  await grantToEveryone(tx, NetworkRbacRow, network, shared);
}

async function setExternal(tx: Transaction, network: Exposed, external: boolean): Promise<void> {
  const network_id = network.id;
  if (external) {
    await tx.insert(ExternalNetworkRow, [{ network_id, is_default: false }]);
    await grantToEveryone(tx, NetworkRbacRow, network, true, EXTERNAL);
    return;
  }
  await tx.lock(Locks.noNewReferences(NetworkRow, network_id));
  if (await tx.findOne(PortRow, { network_id, device_owner: DeviceOwner.routerGateway }))
    throw new ExternalNetworkInUse(network_id);
  await Promise.all([
    tx.delete(ExternalNetworkRow, { network_id }),
    tx.delete(NetworkRbacRow, { object_id: network_id, action: EXTERNAL }),
  ]);
}

async function setDefault(tx: Transaction, network_id: string, is_default: boolean): Promise<void> {
  if (is_default) {
    const other = await tx.lock(Locks.named('default external network'), () =>
      tx.findOne(ExternalNetworkRow, { is_default }),
    );
    if (other && other.network_id !== network_id) throw new DefaultExternalNetworkExists(other.network_id);
  }
  await tx.update(ExternalNetworkRow, { network_id }, { is_default });
}

export async function changeExposure(tx: Transaction, network: Exposed, patch: NetworkPatch): Promise<void> {
  const { shared, is_default, 'router:external': external = network['router:external'] } = patch;
  if (shared !== undefined) await setShared(tx, network, shared);
  if (external !== network['router:external']) await setExternal(tx, network, external);
  if (external && is_default !== undefined) await setDefault(tx, network.id, is_default);
}
