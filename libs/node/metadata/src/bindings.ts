/** What Southbound's port bindings say about instances and their networks. */
import { addressVersion, canonicalAddress, Cidr, eui64Address } from '@deuteron/ip';
import { ExternalId, idInName } from '@deuteron/ovn-schema';
import { isUuid } from '@deuteron/platform/ovsdb';

export const METADATA_OWNER = 'network:distributed';

/** A tap or a subport, and an SR-IOV or bare-metal port that this chassis answers for. */
const INSTANCE_TYPES = ['', 'external'];
const LINK_LOCAL = Cidr.parse('fe80::/64');
const MAC = /^[\da-f]{2}(?::[\da-f]{2}){5}$/i;

export interface Binding {
  readonly logical_port: string;
  readonly type: string;
  readonly mac: ReadonlySet<string>;
  readonly external_ids: Readonly<Partial<Record<string, string>>>;
}

export interface Instance {
  readonly id: string;
  readonly projectId: string;
}

/** A network's metadata port, as its namespace must show it. */
export interface MetadataPort {
  readonly portId: string;
  readonly mac: string;
  readonly mtu?: number;
  /** Each is an IPv4 `address/length`. IPv6 instances ask from their link-local address, and need none. */
  readonly addresses: readonly string[];
}

/** The id goes into names of files and into haproxy's configuration, so nothing but a UUID will do. */
function networkOf({ external_ids }: Binding): string | undefined {
  const id = idInName(external_ids[ExternalId.networkName] ?? '');
  return id !== undefined && isUuid(id) ? id : undefined;
}

export function networkOfInstancePort(binding: Binding): string | undefined {
  return INSTANCE_TYPES.includes(binding.type) && addressesOf(binding).length > 0 ? networkOf(binding) : undefined;
}

export function networkOfMetadataPort(binding: Binding): string | undefined {
  const isMetadataPort =
    binding.type === 'localport' && binding.external_ids[ExternalId.deviceOwner] === METADATA_OWNER;
  return isMetadataPort ? networkOf(binding) : undefined;
}

export function sourceKey(networkId: string, address: string): string {
  return `${networkId} ${canonicalAddress(address)}`;
}

/** A key for each address from which the port's instance may ask. */
export function sourceKeysOf(binding: Binding): string[] {
  const networkId = networkOfInstancePort(binding);
  return networkId ? addressesOf(binding).map((address) => sourceKey(networkId, address)) : [];
}

/** A port's owner chooses its `device_id`. Text that cannot stand in a header names no instance. */
export function instanceOf({ external_ids }: Binding): Instance | undefined {
  const [id = '', projectId = ''] = [external_ids[ExternalId.deviceId], external_ids[ExternalId.projectId]];
  return [id, projectId].every((text) => /^[!-~]+$/.test(text)) ? { id, projectId } : undefined;
}

export function metadataPortOf(binding: Binding): MetadataPort | undefined {
  const { logical_port, external_ids } = binding;
  const [entry] = entriesOf(binding);
  if (!entry) return undefined;
  const cidrs = (external_ids[ExternalId.cidrs] ?? '').split(' ');
  return {
    portId: logical_port,
    mac: entry.mac,
    mtu: Number(external_ids[ExternalId.mtu]) || undefined,
    addresses: cidrs.filter((cidr) => Cidr.tryParse(cidr)?.version === 4).sort(),
  };
}

/** An entry without addresses is that of an allowed address pair, whose MAC address other ports may share. */
function addressesOf(binding: Binding): string[] {
  return entriesOf(binding).flatMap(({ mac, ips }) => (ips.length > 0 ? [...ips, eui64Address(LINK_LOCAL, mac)] : []));
}

function entriesOf(binding: Binding): { mac: string; ips: string[] }[] {
  return [...binding.mac].flatMap((entry) => {
    const [mac = '', ...rest] = entry.split(' ');
    return MAC.test(mac) ? { mac, ips: rest.filter((word) => addressVersion(word)) } : [];
  });
}
