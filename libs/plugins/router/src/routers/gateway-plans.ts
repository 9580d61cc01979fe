/** Each way of asking for gateways, as a function from those that a router has to those that it should have. */
import { UnableToMatchGateways } from '../errors.js';
import type { RouterPort } from './router-ports.js';
import type { GatewayRequest } from './router.resource.js';

/** A gateway to keep, to change or to make. */
export type GatewayStep =
  { gateway: RouterPort; request?: GatewayRequest } | { gateway?: undefined; request: GatewayRequest };

/** The first step is the primary gateway, and its request holds the router's `enable_snat`. Gateways left out are removed. */
export type GatewayPlan = (gateways: readonly RouterPort[]) => GatewayStep[];

function kept(gateways: readonly RouterPort[]): GatewayStep[] {
  return gateways.map((gateway) => ({ gateway }));
}

function stepFor(gateway: RouterPort | undefined, request: GatewayRequest): GatewayStep {
  return gateway ? { gateway, request } : { request };
}

function addressesIn({ external_fixed_ips = [] }: GatewayRequest): string[] {
  return external_fixed_ips.flatMap(({ ip_address }) => ip_address ?? []);
}

function isOnNetwork(gateway: RouterPort, request: GatewayRequest): boolean {
  return gateway.network_id === request.network_id;
}

function hasAddress(gateway: RouterPort, request: GatewayRequest): boolean {
  const own = new Set(gateway.addresses.map(({ ip_address }) => ip_address));
  return isOnNetwork(gateway, request) && addressesIn(request).some((address) => own.has(address));
}

/** `external_gateway_info`. When the primary gateway goes, the next takes its place. */
export function withPrimaryGateway(request: GatewayRequest | null): GatewayPlan {
  return ([primary, ...others]) => {
    if (!request) return kept(others);
    return [stepFor(primary && isOnNetwork(primary, request) ? primary : undefined, request), ...kept(others)];
  };
}

export function withMoreGateways(requests: readonly GatewayRequest[]): GatewayPlan {
  return (gateways) => [...kept(gateways), ...requests.map((request) => ({ request }))];
}

/** A request keeps the gateway that has one of its addresses, or else any left on its network. */
export function withOnlyGateways(requests: readonly GatewayRequest[]): GatewayPlan {
  return (gateways) => {
    const free = new Set(gateways);
    const take = (fits: typeof hasAddress, request: GatewayRequest): RouterPort | undefined => {
      const gateway = free.values().find((each) => fits(each, request));
      if (gateway) free.delete(gateway);
      return gateway;
    };
    const byAddress = requests.map((request) => take(hasAddress, request));
    return requests.map((request, index) => stepFor(byAddress[index] ?? take(isOnNetwork, request), request));
  };
}

function gatewayNamedBy(request: GatewayRequest, gateways: readonly RouterPort[]): RouterPort {
  const fits = addressesIn(request).length > 0 ? hasAddress : isOnNetwork;
  const [gateway, another] = gateways.filter((each) => fits(each, request));
  if (gateway && !another) return gateway;
  throw new UnableToMatchGateways(
    gateway
      ? `Several gateways on network ${request.network_id} fit the request: name one by its external_fixed_ips.`
      : `The router has no such gateway on network ${request.network_id}.`,
  );
}

export function withoutGateways(requests: readonly GatewayRequest[]): GatewayPlan {
  return (gateways) => {
    const named = requests.map((request) => gatewayNamedBy(request, gateways));
    return kept(gateways.filter((gateway) => !named.includes(gateway)));
  };
}
