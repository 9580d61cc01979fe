import { versionOf, type IpVersion } from '@deuteron/ip';
import type { Session } from '@deuteron/platform/database';
import { byIds, type ApiError, type Viewer } from '@deuteron/platform/rest';
import { routerPortsOf, type RouterPort } from '@deuteron/plugins/router';
import type { EndpointGroup } from '../endpoint-groups/endpoint-group.resource.js';
import {
  DpdTimeoutTooShort,
  EndpointGroupNotFound,
  Ipv6NotCarried,
  MissingEndpointGroup,
  MissingPeerCidrs,
  MixedVersionsAtEnds,
  MixedVersionsInGroup,
  MixedVersionsInPeerCidrs,
  MtuTooSmall,
  PeerOutOfReach,
  UnwantedEndpointGroup,
  UnwantedPeerCidrs,
  WrongEndpointGroupType,
} from '../errors.js';
import { readEndpointGroups } from '../readers.js';
import { cidrOnRouter } from '../services/router.js';
import type { VpnService } from '../services/service.resource.js';
import type { SiteConnection } from './connection.resource.js';

export const END_ATTRIBUTES = ['local_ep_group_id', 'peer_ep_group_id', 'peer_cidrs'] as const;

type Ends = Pick<SiteConnection, (typeof END_ATTRIBUTES)[number]>;
type Checked = Ends & Pick<SiteConnection, 'dpd' | 'mtu' | 'peer_address'>;
type Versions = [local: IpVersion, peer: IpVersion];

const LEAST_MTU = { 4: 68, 6: 1280 };

function soleVersion(cidrs: readonly string[], mixed: () => ApiError): IpVersion {
  const [version, other] = new Set(cidrs.map(versionOf));
  if (version === undefined || other !== undefined) throw mixed();
  return version;
}

/** The older style: the service names one subnet, and the connection lists the peer's CIDRs. */
function versionsWithSubnet(localCidr: string, ends: Ends): Versions {
  if (ends.peer_cidrs.length === 0) throw new MissingPeerCidrs();
  if (ends.local_ep_group_id !== null || ends.peer_ep_group_id !== null) throw new UnwantedEndpointGroup();
  return [versionOf(localCidr), soleVersion(ends.peer_cidrs, () => new MixedVersionsInPeerCidrs())];
}

async function versionsWithGroups(
  session: Session,
  viewer: Viewer,
  cidrOf: (subnetId: string) => string,
  { local_ep_group_id: localId, peer_ep_group_id: peerId, peer_cidrs }: Ends,
): Promise<Versions> {
  if (peer_cidrs.length > 0) throw new UnwantedPeerCidrs();
  if (localId === null || peerId === null) throw new MissingEndpointGroup();
  const groups = await readEndpointGroups(session, byIds(viewer, [localId, peerId]));
  const endpointsOf = (id: string, type: EndpointGroup['type']): string[] => {
    const group = groups.find((each) => each.id === id);
    if (!group) throw new EndpointGroupNotFound(id);
    if (group.type !== type) throw new WrongEndpointGroupType(id, group.type, type);
    return group.endpoints;
  };
  return [
    soleVersion(endpointsOf(localId, 'subnet').map(cidrOf), () => new MixedVersionsInGroup(localId)),
    soleVersion(endpointsOf(peerId, 'cidr'), () => new MixedVersionsInGroup(peerId)),
  ];
}

/** A service that waits for an agent has no address yet, and will get the kinds that its router's gateway has. */
function checkPeerInReach(service: VpnService, routerPorts: readonly RouterPort[], peer: string): void {
  const own = [service.external_v4_ip, service.external_v6_ip].filter((address) => address !== null);
  const routers = routerPorts.find(({ isGateway }) => isGateway)?.addresses.map(({ ip_address }) => ip_address) ?? [];
  const version = versionOf(peer);
  if (!(own.length > 0 ? own : routers).some((address) => versionOf(address) === version))
    throw new PeerOutOfReach(service.router_id, version);
}

/** Checks a connection as it would be after a create or an update.  */
export async function checkConnection(
  session: Session,
  viewer: Viewer,
  service: VpnService,
  connection: Checked,
  mayJoinIpv6: boolean,
): Promise<void> {
  const { dpd, mtu } = connection;
  const routerPorts = await routerPortsOf(session, service.router_id);
  const cidrOf = (subnetId: string): string => cidrOnRouter(service.router_id, routerPorts, subnetId);
  const [local, peer] =
    service.subnet_id === null
      ? await versionsWithGroups(session, viewer, cidrOf, connection)
      : versionsWithSubnet(cidrOf(service.subnet_id), connection);
  if (local !== peer) throw new MixedVersionsAtEnds();
  if (dpd.timeout <= dpd.interval) throw new DpdTimeoutTooShort(dpd.timeout, dpd.interval);
  if (mtu < LEAST_MTU[local]) throw new MtuTooSmall(mtu, local, LEAST_MTU[local]);
  checkPeerInReach(service, routerPorts, connection.peer_address);
  if (local === 6 && !mayJoinIpv6) throw new Ipv6NotCarried();
}
