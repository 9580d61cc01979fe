/** What an operator has said about a chassis, from its Southbound row. */
export interface ChassisSettings {
  isGateway: boolean;
  /** Whether it is set aside to answer the DHCP and metadata requests of external ports. */
  hostsExternalPorts: boolean;
  cmsOptions: string[];
  zones: string[];
  cardSerialNumber: string | undefined;
  bridgeMappings: string;
  physicalNetworks: string[];
  datapathType: string;
  ifaceTypes: string[];
}

export function settingsOf({ other_config }: { other_config: Readonly<Record<string, string>> }): ChassisSettings {
  const cmsOptions = itemsOf(other_config['ovn-cms-options'], ',');
  const option = (name: string) => cmsOptions.find((text) => text.startsWith(`${name}=`))?.slice(name.length + 1);
  const bridgeMappings = other_config['ovn-bridge-mappings'] ?? '';
  return {
    isGateway: cmsOptions.includes('enable-chassis-as-gw'),
    hostsExternalPorts: cmsOptions.includes('enable-chassis-as-extport-host'),
    cmsOptions,
    zones: itemsOf(option('availability-zones'), ':'),
    cardSerialNumber: option('card-serial-number'),
    bridgeMappings,
    physicalNetworks: itemsOf(bridgeMappings, ',').flatMap((pair) => /^([^:]+):./.exec(pair)?.[1]?.trim() ?? []),
    datapathType: other_config['datapath-type'] ?? '',
    ifaceTypes: itemsOf(other_config['iface-types'], ','),
  };
}

function itemsOf(text: string | undefined, separator: string): string[] {
  return [...new Set(text?.split(separator).map((item) => item.trim()))].filter((item) => item !== '');
}
