/** Ports of different projects that have one name on a network. OVN answers for the owner's, or else the oldest one's. */
import { hostOf, namedPortsOn, recordChange, type NamedPort } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import type { Port } from '../port.resource.js';

export type Named = Pick<Port, 'id' | 'project_id' | 'network_id' | 'dns_name'>;

/** For ports that take or give up a name, which their namesakes may thereby lose or gain. */
export async function syncNamesakes(tx: Transaction, ports: readonly Named[]): Promise<NamedPort[]> {
  const named = ports.filter(({ dns_name }) => dns_name !== '');
  const found = await namedPortsOn(tx, named);
  const contested = new Set([...named, ...found].map(({ project_id }) => project_id)).size > 1;
  recordChange(tx, 'port', contested ? found.map(({ id }) => id) : []);
  return found;
}

/** A port that would get a name which a newer port of another project has now. */
export function wouldDisplace(port: Named, found: readonly NamedPort[], cloudDomain: string): boolean {
  const host = hostOf(port.dns_name, cloudDomain);
  const sharing = found.filter(({ dns_name }) => hostOf(dns_name, cloudDomain) === host);
  const [oldest] = sharing;
  const holder = sharing.find(({ id }) => id !== port.id);
  if (oldest?.id !== port.id || !holder || holder.project_id === port.project_id) return false;
  return !sharing.some(({ is_owners }) => is_owners);
}
