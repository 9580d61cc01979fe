/** A router is translated as a whole, since its ports' options, its routes and its SNAT all depend on all of its ports. */
import { defineExtension, keyOf, Kind, type Context, type Draft, type KnownKey } from '@deuteron/backends/ovn/engine';
import { selectFrom } from '@deuteron/model';
import { ExternalId, routerName } from '@deuteron/ovn-schema';
import { STRAIGHT_JOIN } from '@deuteron/platform/database';
import { revisionExternalId, zonesOf } from '../common.js';
import { forwardingFloatingIpsOf } from '../floating-ips/forwardings.js';
import { loadOn } from '../gateways/chassis-load.js';
import { gatewayRouterIds, hostingWatches, needsScheduling } from '../gateways/hosting.js';
import { Scheduler } from '../gateways/scheduler.js';
import { schedulingOf } from '../gateways/scheduling.js';
import { RouterOptions } from '../options.js';
import type { PortState } from '../ports/load.js';
import { loadRouters, type RouterState } from './load.js';
import { routerPortsOf } from './ports.js';
import { bfdSession, defaultRoute, extraRoute, routesOf, sourceNat, sourceNatsOf } from './routes.js';
import {
  attachedNetworkIds,
  listedChassis,
  logicalRouter,
  routerChassisGroup,
  routerIdIn,
  routerPort,
  routerPortsByPort,
} from './rows.js';

/** The routers of a batch share a scheduler, so that each counts the choices made for those before it. */
type ScheduledRouter = RouterState & { readonly scheduler: Scheduler };

function desiredRouter(router: ScheduledRouter, context: Context): Draft[] {
  if (!router.is_served) return [];
  const scheduling = schedulingOf(router, router.scheduler, context);
  return [
    logicalRouter.row({
      name: routerName(router.id),
      enabled: Boolean(router.admin_state_up),
      external_ids: {
        [ExternalId.routerName]: router.name ?? '',
        [ExternalId.availabilityZoneHints]: zonesOf(router.availability_zone_hints, context).join(','),
        ...revisionExternalId(router),
      },
      options: {
        always_learn_from_arp_request: 'false',
        dynamic_neigh_routers: 'true',
        mac_binding_age_threshold: String(context.config.get(RouterOptions).mac_binding_age_threshold),
        chassis: scheduling.pinnedTo,
      },
    }),
    ...routerPortsOf(router, context, scheduling),
    ...routesOf(router),
    ...sourceNatsOf(router, context),
    ...scheduling.rows,
  ];
}

function sessionKeys(portId: string, { observed }: Context): KnownKey[] {
  return observed.row(bfdSession, portId) ? [keyOf('gateway_bfd', portId)] : [];
}

function relatedToRouter(id: string, router: RouterState | undefined, context: Context): KnownKey[] {
  const networkIds = new Set(router?.interfaces.map(({ network_id }) => network_id));
  const networksChange = networkIds.symmetricDifference(new Set(attachedNetworkIds(context.observed, id))).size > 0;
  const forwarding = networksChange ? forwardingFloatingIpsOf(context.observed, id) : [];
  return [
    ...(router?.gateways.flatMap((gateway) => sessionKeys(gateway.id, context)) ?? []),
    ...forwarding.map((floatingIpId) => keyOf('floatingip', floatingIpId)),
  ];
}

export const router = new Kind<ScheduledRouter>({
  name: 'router',
  source: 'routers',
  revisionType: 'routers',
  owns: [
    logicalRouter,
    routerPort,
    listedChassis,
    defaultRoute,
    extraRoute,
    sourceNat,
    routerChassisGroup.group,
    routerChassisGroup.members,
  ],
  // A subnet needs no entry: its ports depend on it, and each port is related to its router.
  dependsOn: {
    network: (session, ids) =>
      session.rows(
        selectFrom('ports')
          .distinct()
          .modifyFront(STRAIGHT_JOIN)
          .innerJoin('routerports', 'routerports.port_id', 'ports.id')
          .select('router_id as id')
          .where('network_id', 'in', ids),
      ),
  },
  // This catches a router that was being written while a chassis changed.
  watches: hostingWatches((id, observed) => (needsScheduling(observed, id) ? [id] : [])),
  readsChassis: (observed) => gatewayRouterIds(observed).filter((id) => needsScheduling(observed, id)),
  async load(session, ids, context) {
    const scheduler = new Scheduler((role) => loadOn(context.observed, role));
    return (await loadRouters(session, ids, context)).map((state) => ({ ...state, scheduler }));
  },
  desired: desiredRouter,
  related: relatedToRouter,
});

/** A router shows its ports' addresses and revisions. */
export const portOfRouter = defineExtension<PortState>({
  owns: [],
  related(id, port, _, context) {
    const routerIds = [port?.router_id, ...context.observed.find(routerPortsByPort, id).map(routerIdIn)];
    return [
      ...routerIds.flatMap((routerId) => (routerId ? [keyOf('router', routerId)] : [])),
      ...sessionKeys(id, context),
    ];
  },
});
