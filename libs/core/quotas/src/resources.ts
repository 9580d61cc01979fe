import type { Plugin, PluginQuotaResource, QuotaDefinition } from '@deuteron/core/extensions';
import {
  AddressGroupRbacRow,
  AddressScopeRbacRow,
  NetworkRbacRow,
  NetworkRow,
  PortRow,
  SecurityGroupRbacRow,
  SecurityGroupRow,
  SecurityGroupRuleRow,
  SubnetPoolRbacRow,
  SubnetPoolRow,
  SubnetRow,
} from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import type { Config } from '@deuteron/platform/runtime';
import { QuotaOptions } from './options.js';

export const UNLIMITED = -1;

const CORE_RBAC_TABLES = [
  NetworkRbacRow,
  SecurityGroupRbacRow,
  AddressGroupRbacRow,
  AddressScopeRbacRow,
  SubnetPoolRbacRow,
];

function coreQuotas(options: QuotaOptions, plugins: readonly Plugin[]) {
  const pluginRbacTables = plugins.flatMap(({ shares = {} }) => Object.values(shares).map(({ rbac }) => rbac));
  return {
    network: { tables: [NetworkRow], limit: () => options.quota_network },
    subnet: { tables: [SubnetRow], limit: () => options.quota_subnet },
    subnetpool: { tables: [SubnetPoolRow], capped: true },
    port: { tables: [PortRow], limit: () => options.quota_port, stripes: 16 },
    security_group: { tables: [SecurityGroupRow], limit: () => options.quota_security_group },
    security_group_rule: { tables: [SecurityGroupRuleRow], limit: () => options.quota_security_group_rule },
    rbac_policy: { tables: [...CORE_RBAC_TABLES, ...pluginRbacTables], limit: () => options.quota_rbac_policy },
  } satisfies Record<string, QuotaDefinition>;
}

export type QuotaResource = keyof ReturnType<typeof coreQuotas> | PluginQuotaResource;

/** A quota resource under the running configuration. */
export interface LimitedResource {
  readonly name: string;
  readonly tables: QuotaDefinition['tables'];
  readonly stripes: number;
  readonly capped: boolean;
  readonly defaultLimit: number;
  /** Unset for core's. */
  readonly plugin?: Plugin;
}

export function limitedResources(config: Config, plugins: readonly Plugin[]): LimitedResource[] {
  const options = config.get(QuotaOptions);
  const configure = (quotas: Readonly<Record<string, QuotaDefinition>>, plugin?: Plugin): LimitedResource[] =>
    Object.entries(quotas).map(([name, { tables, limit, stripes = 1, capped = false }]) => {
      const defaultLimit = Math.max(limit?.(config) ?? options.default_quota, UNLIMITED);
      return { name, tables, stripes, capped, defaultLimit, plugin };
    });
  return [
    ...configure(coreQuotas(options, plugins)),
    ...plugins.flatMap((plugin) => configure(plugin.quotas ?? {}, plugin)),
  ];
}

export async function usageOf(session: Session, { tables }: LimitedResource, project_id: string): Promise<number> {
  const counts = await Promise.all(tables.map((table) => session.count(table, { project_id })));
  return counts.reduce((sum, count) => sum + count, 0);
}
