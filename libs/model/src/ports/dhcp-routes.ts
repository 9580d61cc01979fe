/** The IPv4 routes that DHCP gives a server. The most specific source wins: the port's, a host route, the gateway. */
import { Cidr } from '@deuteron/ip';
import { dhcpItemsOf, dhcpNameOf, type ExtraDhcpOption } from './dhcp-options.js';

export interface HostRoute {
  readonly destination: string;
  readonly nexthop: string;
}

export interface RoutedSubnet {
  readonly cidr: string;
  readonly gateway_ip: string | null;
  readonly metadata_ip: string | null;
  readonly routes: readonly HostRoute[];
}

export interface DhcpRoutes {
  /** Option 3. */
  readonly routers: readonly string[];
  /** Option 121. A client that is given any of these ignores `routers` (RFC 3442), so they include the default route. */
  readonly classless: readonly HostRoute[];
}

export const DEFAULT_DESTINATION = '0.0.0.0/0';
/** As a next hop, it says that the destination is on the link. */
export const ON_LINK = '0.0.0.0';
const METADATA_DESTINATION = '169.254.169.254/32';

const isDefault = ({ destination }: HostRoute) => destination === DEFAULT_DESTINATION;

function overlay(routes: readonly HostRoute[], stronger: readonly HostRoute[]): HostRoute[] {
  const replaced = new Set(stronger.map(({ destination }) => destination));
  return [...routes.filter(({ destination }) => !replaced.has(destination)), ...stronger];
}

/** Empty for an option that is withdrawn, and nothing for one that is not given. */
function itemsGiven(options: readonly ExtraDhcpOption[], name: string): string[] | undefined {
  const option = options.findLast((each) => each.ip_version === 4 && dhcpNameOf(each) === name);
  return option && dhcpItemsOf(name, option);
}

function inPairs(items: readonly string[]): HostRoute[] {
  return items.flatMap((item, index) =>
    index % 2 === 0 ? { destination: Cidr.parse(item).toString(), nexthop: items[index + 1] ?? ON_LINK } : [],
  );
}

/** A client refuses a route through a next hop outside its subnet, unless an earlier route puts that on the link. */
function reachable(routes: readonly HostRoute[], cidr: string): HostRoute[] {
  const direct = routes.filter(({ nexthop }) => nexthop === ON_LINK);
  const indirect = routes.filter(({ nexthop }) => nexthop !== ON_LINK);
  const link = [cidr, ...direct.map(({ destination }) => destination)].map((block) => Cidr.parse(block));
  const outside = [...new Set(indirect.map(({ nexthop }) => nexthop))].filter(
    (nexthop) => !link.some((block) => block.has(nexthop)),
  );
  return [...outside.map((nexthop) => ({ destination: `${nexthop}/32`, nexthop: ON_LINK })), ...direct, ...indirect];
}

export function dhcpRoutesOf(subnet: RoutedSubnet, options: readonly ExtraDhcpOption[] = []): DhcpRoutes {
  const { cidr, gateway_ip, metadata_ip } = subnet;
  const [ownRouters, ownItems] = [itemsGiven(options, 'router'), itemsGiven(options, 'classless_static_route')];
  const metadata = metadata_ip ? [{ destination: METADATA_DESTINATION, nexthop: metadata_ip }] : [];
  const inherited = overlay(metadata, subnet.routes).filter((route) => !(ownRouters && isDefault(route)));
  const named = overlay(inherited, inPairs(ownItems ?? []));

  const defaults = named.filter(isDefault).map(({ nexthop }) => nexthop);
  const implied = defaults.length > 0 ? defaults : gateway_ip ? [gateway_ip] : [];
  const routers = (ownRouters ?? implied).filter((router) => router !== ON_LINK);
  const added = defaults.length > 0 ? [] : routers.slice(0, 1);
  const all = reachable([...named, ...added.map((nexthop) => ({ destination: DEFAULT_DESTINATION, nexthop }))], cidr);
  const isWithdrawn = ownItems?.length === 0;
  return { routers, classless: isWithdrawn || all.length === added.length ? [] : all };
}
