import { NetworkNotFound } from '@deuteron/core/networks';
import { EXTERNAL, grantedTo, SHARED } from '@deuteron/core/resources';
import { ExternalNetworkRow, Locks, NetworkRbacRow, NetworkRow, selectFrom, SubnetRow } from '@deuteron/model';
import { anyOf, sql, type Transaction } from '@deuteron/platform/database';
import { BadRequest, type Viewer } from '@deuteron/platform/rest';

function visibleNetworks(viewer: Viewer) {
  const networks = selectFrom('networks as t').select('t.id');
  if (viewer.seesAllProjects) return networks;
  const granted = grantedTo(viewer, NetworkRbacRow, sql`t.id`, [SHARED, EXTERNAL]);
  return networks.where((eb) => anyOf([eb('t.project_id', '=', viewer.projectId), granted]));
}

/** Resolves to the subnets of an external network that the viewer may use, and keeps it usable until the commit. */
export async function lockExternalNetwork(tx: Transaction, viewer: Viewer, network_id: string): Promise<SubnetRow[]> {
  const { visible, external, subnets } = await tx.lock(Locks.reference(NetworkRow, [network_id]), () => ({
    visible: tx.row(visibleNetworks(viewer).where('t.id', '=', network_id)),
    external: tx.findOne(ExternalNetworkRow, { network_id }),
    subnets: tx.find(SubnetRow, { network_id }),
  }));
  if (visible?.id !== network_id) throw new NetworkNotFound(network_id);
  if (!external) throw new BadRequest(`Network ${network_id} is not an external network.`);
  return subnets;
}
