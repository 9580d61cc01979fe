/** Ports of different projects that have one name on a network. OVN answers for the owner's, or else the oldest one's. */
import {
  deletionOfLabels,
  hostOf,
  labelOf,
  namedPortsOn,
  PortLabelRow,
  recordChange,
  type NamedPort,
} from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import type { Port } from '../port.resource.js';

export type Named = Pick<Port, 'id' | 'project_id' | 'network_id' | 'dns_name'>;

const hasName = ({ dns_name }: Named): boolean => dns_name !== '';
const labelOn = ({ network_id, dns_name }: Named): string => `${network_id} ${labelOf(dns_name)}`;

function labelRowsOf(ports: readonly Named[]): PortLabelRow[] {
  return ports
    .filter(hasName)
    .map(({ id, network_id, dns_name }) => ({ network_id, label: labelOf(dns_name), port_id: id }));
}

/**
 * For ports that give up names and ports that take them, which their namesakes may thereby gain or lose. Resolves to
 * the ports that have any of those names.
 */
export async function syncNamesakes(
  tx: Transaction,
  leaving: readonly Named[],
  taking: readonly Named[] = [],
): Promise<NamedPort[]> {
  const named = [...leaving, ...taking].filter(hasName);
  // These are sent in order.
  const { found } = await allNamed({
    left: leaving.some(hasName) && tx.execute(deletionOfLabels(labelRowsOf(leaving))),
    taken: tx.upsert(PortLabelRow, labelRowsOf(taking)),
    found: namedPortsOn(tx, named),
  });
  const namesakes = Map.groupBy(found, labelOn);
  for (const [label, ports] of Map.groupBy(named, labelOn)) {
    const sharing = namesakes.get(label) ?? [];
    const contested = new Set([...ports, ...sharing].map(({ project_id }) => project_id)).size > 1;
    recordChange(tx, 'port', contested ? sharing.map(({ id }) => id) : []);
  }
  return found;
}

/** The first of `ports` that would get a name which a newer port of another project has now. */
export function firstDisplacing(
  ports: readonly Named[],
  found: readonly NamedPort[],
  cloudDomain: string,
): Named | undefined {
  const hostOn = ({ network_id, dns_name }: Named): string => `${network_id} ${hostOf(dns_name, cloudDomain)}`;
  const byHost = Map.groupBy(found, hostOn);
  return ports.find((port) => {
    const sharing = byHost.get(hostOn(port)) ?? [];
    const [oldest, holder] = sharing;
    if (oldest?.id !== port.id || !holder || holder.project_id === port.project_id) return false;
    return !sharing.some(({ is_owners }) => is_owners);
  });
}
