import type { Comparison } from '@deuteron/backends/ovn/engine';
import { Gauge } from 'prom-client';
import { gatewayRouterIds, hostingOf } from './hosting.js';
import { validMembers } from './scheduler.js';

/**
 * Counts them when the metrics are read, and returns what lists their routers' ids. During an outage of OVN the last
 * count stands.
 */
export function measureUnhostedGateways({ northbound, chassis, observed }: Comparison): () => string[] {
  const routerIds = () => gatewayRouterIds(observed).filter((id) => validMembers(hostingOf(observed, id)).length === 0);
  new Gauge({
    name: 'deuteron_unhosted_gateways',
    help: 'Routers that have a gateway, and no suitable chassis to host it.',
    collect() {
      if (northbound.ready && chassis.client.ready) this.set(routerIds().length);
    },
  });
  return routerIds;
}
