/** The IP protocols that a security group rule may give by name. */
export const PROTOCOL_NUMBERS: ReadonlyMap<string, number> = new Map(
  Object.entries({
    ah: 51,
    dccp: 33,
    egp: 8,
    esp: 50,
    gre: 47,
    hopopt: 0,
    icmp: 1,
    icmpv6: 58,
    igmp: 2,
    ip: 0,
    ipip: 4,
    'ipv6-encap': 41,
    'ipv6-frag': 44,
    'ipv6-icmp': 58,
    'ipv6-nonxt': 59,
    'ipv6-opts': 60,
    'ipv6-route': 43,
    ospf: 89,
    pgm: 113,
    rsvp: 46,
    sctp: 132,
    tcp: 6,
    udp: 17,
    udplite: 136,
    vrrp: 112,
  }),
);

/** Reads a protocol's name, in any letter case, or its number. */
export function protocolNumber(protocol: string): number | undefined {
  if (!/^\d+$/.test(protocol)) return PROTOCOL_NUMBERS.get(protocol.toLowerCase());
  return Number(protocol) <= 255 ? Number(protocol) : undefined;
}
