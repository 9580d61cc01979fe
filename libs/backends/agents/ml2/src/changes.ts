import type { Change } from '@deuteron/model';

/** What some transactions touched. An object that is named may be gone by now. */
export interface Changes {
  readonly networks: string[];
  /** Networks whose change reaches their ports, such as a new MTU. */
  readonly reshapedNetworks: string[];
  readonly networksWithNewPolicy: string[];
  readonly subnets: string[];
  readonly ports: string[];
  readonly policies: string[];
  readonly deletedPorts: Exclude<Change, string>[];
}

export function changesIn(items: readonly Change[]): Changes {
  const keys = items.filter((item) => typeof item === 'string').map((key) => key.split(':'));
  const idsOf = (...kinds: string[]) => [
    ...new Set(keys.flatMap(([kind = '', id = '']) => (kinds.includes(kind) ? id : []))),
  ];
  return {
    networks: idsOf('network', 'network+'),
    reshapedNetworks: idsOf('network+'),
    networksWithNewPolicy: idsOf('network_qos+'),
    subnets: idsOf('subnet', 'subnet+'),
    ports: idsOf('port', 'port+'),
    policies: idsOf('qos_policy+'),
    deletedPorts: items.filter((item) => typeof item !== 'string'),
  };
}
