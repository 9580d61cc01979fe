/** Says what a plan will do to traffic, for the differences that an older Neutron or a changed default leaves. */
import type { PlanEntry } from '@deuteron/bus';

interface Effect {
  readonly action: PlanEntry['action'];
  readonly table: string;
  /** Matches the entry's details, which are joined by newlines. */
  readonly details: RegExp;
  readonly meaning: string;
}

const EFFECTS: readonly Effect[] = [
  {
    action: 'delete',
    table: 'Gateway_Chassis',
    details: /^/,
    meaning:
      "A gateway's own list of chassis becomes its router's group, in the same order. This alone moves no gateway.",
  },
  {
    action: 'update',
    table: 'Logical_Router',
    details: /^options:mac_binding_age_threshold: (nothing|"0") -> "[1-9]/m,
    meaning:
      'Routers will forget a silent neighbour after some time, and ask for its MAC address again. ' +
      'To remember it for ever, as now, set [ovn] mac_binding_age_threshold = 0.',
  },
  {
    action: 'update',
    table: 'Logical_Switch',
    details: /^other_config:fdb_age_threshold: (nothing|"0") -> "[1-9]/m,
    meaning:
      'Provider networks will forget a learnt MAC address after some time. ' +
      'To remember it for ever, as now, set [ovn] fdb_age_threshold = 0.',
  },
  {
    action: 'create',
    table: 'NAT',
    details: /^logical_ip: "0\.0\.0\.0\/0"/m,
    meaning:
      'Routers will apply SNAT to all that leaves them, also from subnets behind another router. ' +
      "To keep it to each router's own subnets, set [ovn] ovn_router_indirect_snat = false.",
  },
  {
    action: 'update',
    table: 'Logical_Router_Port',
    details: /^options:gateway_mtu: nothing -> /m,
    meaning:
      "Gateways will answer a packet that is too large for the router's networks with ICMP, where they now drop it.",
  },
  {
    action: 'update',
    table: 'Logical_Router_Port',
    details: /^options:(reside-on-redirect-chassis|redirect-type): "/m,
    meaning:
      "Traffic of provider networks will change between being routed on each host and on the gateway's chassis, " +
      'as [ovn] enable_distributed_floating_ip and the types of the networks ask.',
  },
  {
    action: 'update',
    table: 'Logical_Router_Port',
    details: /^ipv6_ra_configs:route_info: nothing -> /m,
    meaning: 'Router advertisements will carry a route to the metadata service.',
  },
  {
    action: 'update',
    table: 'Logical_Router_Port',
    details: /^ipv6_ra_configs:send_periodic: "true" -> "false"/m,
    meaning: 'Gateways will stop advertising themselves as routers on external networks.',
  },
  {
    action: 'update',
    table: 'ACL',
    details: /^match: "(?!.*\$ag_.* -> ).* -> .*\$ag_/m,
    meaning:
      'Security group rules that name an address group will allow only its addresses. Until now they allow every address.',
  },
  {
    action: 'update',
    table: 'ACL',
    details: /^log: true -> false/m,
    meaning:
      'Packets that no log asks for will no longer be logged, such as those dropped outside a logged security group.',
  },
];

/** A sentence or two for each effect, with the number of objects that it concerns. */
export function effectsOf(plan: readonly PlanEntry[]): { meaning: string; objects: number }[] {
  return EFFECTS.map(({ action, table, details, meaning }) => {
    const entries = plan.filter(
      (entry) => entry.action === action && entry.table === table && details.test(entry.details.join('\n')),
    );
    return { meaning, objects: new Set(entries.map(({ key }) => key)).size };
  }).filter(({ objects }) => objects > 0);
}
