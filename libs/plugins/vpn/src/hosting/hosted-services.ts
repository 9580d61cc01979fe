/** What an agent is told to run. */
import type { HostedConnection, HostedService } from '@deuteron/bus';
import { childrenOf } from '@deuteron/core/resources';
import { addressVersion, versionOf } from '@deuteron/ip';
import {
  EndpointRow,
  IkePolicyRow,
  IpsecPolicyRow,
  PeerCidrRow,
  SiteConnectionRow,
  SubnetRow,
  type VpnServiceRow,
} from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import { idsOf } from '../readers.js';

type Identities = Pick<SiteConnectionRow, 'peer_id' | 'local_id'>;

/** The `@` keeps a daemon from resolving a name. Upstream's agent expects it on both identities or on neither. */
function identitiesOf({ peer_id, local_id }: Identities): Identities {
  const addresses = (local_id ? [peer_id, local_id] : [peer_id]).every((id) => addressVersion(id) !== undefined);
  return addresses ? { peer_id, local_id } : { peer_id: `@${peer_id}`, local_id: local_id && `@${local_id}` };
}

function byId<Row extends { id: string }>(rows: readonly Row[]): Map<string, Row> {
  return new Map(rows.map((row) => [row.id, row]));
}

/** Reads all that the connections refer to, and returns the function that completes one. */
async function describer(
  session: Session,
  services: readonly VpnServiceRow[],
  connections: readonly SiteConnectionRow[],
): Promise<(service: VpnServiceRow, connection: SiteConnectionRow) => HostedConnection[]> {
  const groupIds = connections.flatMap((each) => [each.local_ep_group_id ?? [], each.peer_ep_group_id ?? []].flat());
  const { ike, ipsec, peerCidrsOf, rowsOfGroup } = await allNamed({
    ike: session.find(IkePolicyRow, { id: connections.map(({ ikepolicy_id }) => ikepolicy_id) }).then(byId),
    ipsec: session.find(IpsecPolicyRow, { id: connections.map(({ ipsecpolicy_id }) => ipsecpolicy_id) }).then(byId),
    peerCidrsOf: childrenOf(session, PeerCidrRow, 'ipsec_site_connection_id', idsOf(connections)),
    rowsOfGroup: childrenOf(session, EndpointRow, 'endpoint_group_id', groupIds),
  });
  const endpointsOf = (groupId: string | null): string[] => rowsOfGroup(groupId ?? '').map(({ endpoint }) => endpoint);
  const subnetIds = [
    ...services.flatMap(({ subnet_id }) => subnet_id ?? []),
    ...connections.flatMap(({ local_ep_group_id }) => endpointsOf(local_ep_group_id)),
  ];
  const subnets = byId(await session.find(SubnetRow, { id: subnetIds }));

  return (service, connection) => {
    const [ikepolicy, ipsecpolicy] = [ike.get(connection.ikepolicy_id), ipsec.get(connection.ipsecpolicy_id)];
    const localIds = service.subnet_id === null ? endpointsOf(connection.local_ep_group_id) : [service.subnet_id];
    const local_cidrs = localIds.flatMap((id) => subnets.get(id)?.cidr ?? []);
    const [first] = local_cidrs;
    if (!ikepolicy || !ipsecpolicy || first === undefined) return [];
    const described = {
      ...connection,
      ...identitiesOf(connection),
      ikepolicy,
      ipsecpolicy,
      local_cidrs,
      local_ip_vers: versionOf(first),
      peer_cidrs: [...peerCidrsOf(connection.id).map(({ cidr }) => cidr), ...endpointsOf(connection.peer_ep_group_id)],
      external_ip: versionOf(connection.peer_address) === 4 ? service.external_v4_ip : service.external_v6_ip,
    };
    return [described];
  };
}

/** Services that have no connection are left out. */
export async function describeServices(session: Session, services: readonly VpnServiceRow[]): Promise<HostedService[]> {
  const connections = await session.find(SiteConnectionRow, { vpnservice_id: idsOf(services) });
  const describe = await describer(session, services, connections);
  const ofService = Map.groupBy(connections, ({ vpnservice_id }) => vpnservice_id);
  return services.flatMap((service) => {
    const ipsec_site_connections = (ofService.get(service.id) ?? []).flatMap((each) => describe(service, each));
    const cidr = ipsec_site_connections[0]?.local_cidrs[0];
    const external_ip = service.external_v4_ip ?? service.external_v6_ip;
    return cidr === undefined ? [] : [{ ...service, subnet: { cidr }, external_ip, ipsec_site_connections }];
  });
}
