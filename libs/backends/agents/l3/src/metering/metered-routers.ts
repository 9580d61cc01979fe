import { selectFrom } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { MeteringLabelRow, MeteringRuleRow, PREFIXES } from '@deuteron/plugins/metering';

interface AgentLabel extends Pick<MeteringLabelRow, 'id' | 'name' | 'shared'> {
  readonly rules: readonly MeteringRuleRow[];
}

const routers = selectFrom('routers as r')
  .leftJoin('router_extra_attributes as extra', 'extra.router_id', 'r.id')
  .select(['r.id', 'r.name', 'r.project_id', 'r.admin_state_up', 'r.status', 'r.gw_port_id', 'extra.distributed']);

/** A router as a metering agent reads it. */
export interface MeteredRouter {
  readonly id: string;
  readonly name: string | null;
  readonly project_id: string | null;
  readonly admin_state_up: boolean;
  readonly status: string | null;
  readonly gw_port_id: string | null;
  readonly distributed: boolean;
  readonly _metering_labels: readonly AgentLabel[];
}

/** The agent writes every rule into the IPv4 table, where an IPv6 prefix would fail all of the router's rules. */
const isIpv4 = (rule: MeteringRuleRow): boolean => !PREFIXES.some((name) => rule[name]?.includes(':'));

/** The routers that the labels count on, among the given ones or all, each with its share of the labels. */
export async function routersWith(
  session: Session,
  labels: readonly MeteringLabelRow[],
  among?: readonly string[],
): Promise<MeteredRouter[]> {
  if (labels.length === 0 || among?.length === 0) return [];
  const everywhere = labels.filter(({ shared }) => shared);
  const own = Map.groupBy(
    labels.filter(({ shared }) => !shared),
    ({ project_id }) => project_id ?? '',
  );
  const named = among ? routers.where('r.id', 'in', among) : routers;
  const found = await session.rows(everywhere.length > 0 ? named : named.where('r.project_id', 'in', [...own.keys()]));
  const stored = await session.find(MeteringRuleRow, { metering_label_id: labels.map(({ id }) => id) });
  const rules = Map.groupBy(stored.filter(isIpv4), ({ metering_label_id }) => metering_label_id);
  return found.map((router) => ({
    ...router,
    admin_state_up: Boolean(router.admin_state_up),
    distributed: Boolean(router.distributed),
    _metering_labels: [...everywhere, ...(own.get(router.project_id ?? '') ?? [])].map(({ id, name, shared }) => ({
      id,
      name,
      shared: Boolean(shared),
      rules: rules.get(id) ?? [],
    })),
  }));
}

/** Those of the routers that are enabled and have a label, with all their labels. */
export async function meteredAmong(session: Session, routerIds: readonly string[]): Promise<MeteredRouter[]> {
  if (routerIds.length === 0) return [];
  const enabled = (await session.rows(routers.where('r.id', 'in', routerIds))).filter((each) => each.admin_state_up);
  const project_id = [...new Set(enabled.flatMap((router) => router.project_id ?? []))];
  const shared = await session.find(MeteringLabelRow, { shared: true });
  const own = (await session.find(MeteringLabelRow, { project_id })).filter((label) => !label.shared);
  return routersWith(
    session,
    [...shared, ...own],
    enabled.map(({ id }) => id),
  );
}
