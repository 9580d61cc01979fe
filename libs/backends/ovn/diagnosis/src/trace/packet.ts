import { versionOf } from '@deuteron/ip';

/** The first packet of a connection, or a ping. */
export type Probe =
  | { readonly protocol: 'tcp' | 'udp' | 'sctp'; readonly port: number }
  | { readonly protocol: 'icmp'; readonly port?: never };

export type Packet = Probe & { readonly source: string; readonly destination: string };

/** A packet as it enters a logical switch. */
export interface Frame {
  readonly inport: string;
  readonly sourceMac: string;
  readonly destinationMac: string;
  readonly packet: Packet;
}

/** Stands for a machine that the cloud does not know. It is locally administered, and outside Neutron's range. */
export const EXTERNAL_MAC = '02:00:00:00:00:01';
const CLIENT_PORT = 49_152;
const ECHO_REQUEST = { 4: 8, 6: 128 };

export const serviceOf = ({ protocol, port }: Probe) => (protocol === 'icmp' ? 'ping' : `${protocol} port ${port}`);

export function microflowOf({ inport, sourceMac, destinationMac, packet }: Frame): string {
  const { protocol, port, source, destination } = packet;
  const version = versionOf(destination);
  return [
    `inport == ${JSON.stringify(inport)}`,
    `eth.src == ${sourceMac}`,
    `eth.dst == ${destinationMac}`,
    `ip${version}.src == ${source}`,
    `ip${version}.dst == ${destination}`,
    'ip.ttl == 64',
    ...(protocol === 'icmp'
      ? [`icmp${version}.type == ${ECHO_REQUEST[version]}`, `icmp${version}.code == 0`]
      : [`${protocol}.src == ${CLIENT_PORT}`, `${protocol}.dst == ${port}`]),
  ].join(' && ');
}
