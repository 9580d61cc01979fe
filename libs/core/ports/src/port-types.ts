import { cidr, firstRepeated, ipAddress, ipVersion, macAddress } from '@deuteron/core/resources';
import { Cidr } from '@deuteron/ip';
import { dhcpItemsOf, dhcpNameOf, dhcpSyntaxOf, isDhcpText, type ExtraDhcpOption } from '@deuteron/model';
import {
  Invalid,
  InvalidInput,
  isRecord,
  jsonObject,
  list,
  nonEmpty,
  nullable,
  object,
  oneOf,
  quoted,
  refine,
  text,
  uuid,
  type JsonObject,
  type Type,
} from '@deuteron/platform/rest';

export const vnicType = oneOf(
  'normal',
  'direct',
  'macvtap',
  'baremetal',
  'direct-physical',
  'virtio-forwarder',
  'smart-nic',
  'vdpa',
  'accelerator-direct',
  'accelerator-direct-physical',
  'remote-managed',
);

/** Null clears it. */
export const bindingProfile: Type<JsonObject> = refine(nullable(jsonObject()), (profile) => profile ?? {});

/** Nova filters a server's ports by their host under its user's token, as during a resize. */
export const bindingHost: Type<string> = { ...refine(nullable(text()), (host) => host ?? ''), impliedBy: 'device_id' };

export const portHints = nullable(
  object({}, { openvswitch: object({}, { other_config: object({}, { 'tx-steering': oneOf('thread', 'hash') }) }) }),
);

const FIXED_IP_FILTERS = /^(ip_address|ip_address_substr|subnet_id)=/;

export const fixedIps = {
  ...refine(list(object({}, { subnet_id: uuid(), ip_address: ipAddress() })), (requests) => {
    const addresses = requests.flatMap(({ ip_address }) => ip_address ?? []);
    const twice = firstRepeated(addresses);
    if (twice !== undefined) throw new Invalid(`holds the duplicate IP address ${twice}`);
    return requests;
  }),
  fromQuery(filter: string): string {
    if (FIXED_IP_FILTERS.test(filter)) return filter;
    throw new InvalidInput(
      `The filter fixed_ips takes ip_address=, ip_address_substr= or subnet_id=, not ${quoted(filter)}.`,
    );
  },
};

const MULTICAST = ['224.0.0.0/4', 'ff00::/8'].map((block) => Cidr.parse(block));

const pairAddress: Type<string> = refine(text(), (value) => {
  const address = (value.includes('/') ? cidr() : ipAddress()).parse(value);
  if (MULTICAST.some((block) => block.covers(Cidr.parse(address))))
    throw new Invalid(`must not be multicast, as ${address} is`);
  return address;
});

const pairMac = refine(macAddress(), (mac) => {
  if (Number.parseInt(mac.slice(0, 2), 16) % 2 === 1) throw new Invalid(`must not be multicast, as ${mac} is`);
  return mac;
});

const pair = object({ ip_address: pairAddress }, { mac_address: pairMac });

export const addressPairs = list(
  {
    ...pair,
    parse(value) {
      if (isRecord(value) && !('ip_address' in value))
        throw new Invalid("lacks 'ip_address'", 'AllowedAddressPairsMissingIP');
      return pair.parse(value);
    },
  } satisfies typeof pair,
  { orNull: true },
);

function oneLine(max: number): Type<string> {
  return refine(text(max), (value) => {
    if (/[\r\n]/.test(value)) throw new Invalid('must be a single line');
    return value;
  });
}

/** An empty value for one of these stops the option from being announced. */
const MAY_BE_BLANK = ['router', 'classless-static-route'];

/** Provisioning tools set these for any DHCP server, also to a name or to an address of the other IP version. */
const BOOT_SERVERS = ['next_server', 'tftp_server_address'];

/** An option that OVN lacks is accepted with any value, since another DHCP server may have it. */
function checkDhcpValue(option: ExtraDhcpOption): void {
  const name = dhcpNameOf(option);
  if (name === undefined || isDhcpText(name) || BOOT_SERVERS.includes(name) || dhcpItemsOf(name, option)) return;
  const { expected } = dhcpSyntaxOf(name, option.ip_version);
  throw new Invalid(`gives ${option.opt_name} the value ${quoted(option.opt_value)}, where it takes ${expected}`);
}

export const dhcpOptions = list(
  refine(
    object({ opt_name: nonEmpty(oneLine(64)), opt_value: nullable(oneLine(255)) }, { ip_version: ipVersion() }),
    (option) => {
      if (option.opt_value?.trim() === '' && !MAY_BE_BLANK.includes(option.opt_name))
        throw new Invalid('has a blank opt_value');
      const { opt_name, opt_value, ip_version = 4 } = option;
      if (opt_value !== null) checkDhcpValue({ opt_name, opt_value, ip_version });
      return { opt_name, opt_value, ip_version };
    },
  ),
  { orNull: true },
);

/** It becomes part of the name of a port group, which OVN's matches spell without quotes. */
const COMMUNITY_NAME = /^[a-zA-Z_.][\w.]*$/;

export const pvlanCommunity = refine(
  text(232),
  (name) => {
    if (!COMMUNITY_NAME.test(name))
      throw new Invalid('must be made of letters, digits, underscores and dots, and not start with a digit');
    return name;
  },
  { pattern: COMMUNITY_NAME.source },
);
