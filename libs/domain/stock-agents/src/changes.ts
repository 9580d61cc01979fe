import type { StockAgentNews } from '@deuteron/bus';

/** What some transactions touched. An object that is named may be gone by now. */
export interface Changes {
  readonly networks: string[];
  /** Networks whose change reaches their ports, such as a new MTU. */
  readonly reshapedNetworks: string[];
  readonly networksWithNewPolicy: string[];
  readonly subnets: string[];
  readonly ports: string[];
  readonly policies: string[];
  readonly deletedPorts: Exclude<StockAgentNews, string>[];
}

export function changesIn(news: readonly StockAgentNews[]): Changes {
  const keys = news.filter((item) => typeof item === 'string').map((key) => key.split(':'));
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
    deletedPorts: news.filter((item) => typeof item !== 'string'),
  };
}
