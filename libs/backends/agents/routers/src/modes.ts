/** The four ways in which L3 agents run a router. Each is a provider. */
import type { ServiceDriver } from '@deuteron/core/extensions';
import { DeviceOwner, selectFrom, storedFlag, storedZoneHints } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import type { RouterMode } from '@deuteron/plugins/router';

function provider(name: string, className: string, mode: RouterMode): ServiceDriver & RouterMode {
  const driver = `neutron.services.l3_router.service_providers.${name}.${className}`;
  return { serviceType: 'L3_ROUTER_NAT', name, driver, ...mode };
}

const DVR_HA = provider('dvrha', 'DvrHaDriver', { ha: true, distributed: true });
const DVR = provider('dvr', 'DvrDriver', { ha: false, distributed: true });
const HA = provider('ha', 'HaDriver', { ha: true, distributed: false });
const SINGLE_NODE = provider('single_node', 'SingleNodeDriver', { ha: false, distributed: false });

export const ROUTER_PROVIDERS = [DVR_HA, DVR, HA, SINGLE_NODE];

export function providerOf({ ha, distributed }: RouterMode): ServiceDriver {
  if (distributed) return ha ? DVR_HA : DVR;
  return ha ? HA : SINGLE_NODE;
}

export function interfaceOwnerOf({ ha, distributed }: RouterMode): string {
  if (distributed) return DeviceOwner.distributedInterface;
  return ha ? DeviceOwner.replicatedInterface : DeviceOwner.routerInterface;
}

/** What decides where and how a router runs. */
export interface HostedRouter extends RouterMode {
  readonly id: string;
  readonly project_id: string;
  readonly enabled: boolean;
  readonly hasGateway: boolean;
  readonly flavor_id: string | null;
  /** 0 while it has none. */
  readonly vrid: number;
  readonly zones: readonly string[];
}

/** A router that is older than `router_extra_attributes` has no row there, and runs on a single node. */
export async function readHostedRouter(session: Session, id: string): Promise<HostedRouter | undefined> {
  const row = await session.row(
    selectFrom('routers')
      .leftJoin('router_extra_attributes as extra', 'extra.router_id', 'routers.id')
      .select(['id', 'project_id', 'gw_port_id', 'flavor_id', 'ha_vr_id', 'availability_zone_hints'])
      .select([
        storedFlag('routers', 'admin_state_up').as('enabled'),
        storedFlag('extra', 'ha').as('ha'),
        storedFlag('extra', 'distributed').as('distributed'),
      ])
      .where('id', '=', id),
  );
  return (
    row && {
      id: row.id,
      project_id: row.project_id ?? '',
      ha: Boolean(row.ha),
      distributed: Boolean(row.distributed),
      enabled: Boolean(row.enabled),
      hasGateway: row.gw_port_id !== null,
      flavor_id: row.flavor_id,
      vrid: row.ha_vr_id ?? 0,
      zones: storedZoneHints(row.availability_zone_hints),
    }
  );
}
