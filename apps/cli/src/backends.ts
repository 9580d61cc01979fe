import { AGENTS_BACKEND } from '@deuteron/backends/agents/drivers';
import { OVN_BACKEND } from '@deuteron/backends/ovn/drivers';
import { Backends, BackendsModule } from '@deuteron/core/backends';
import { inspectApi, RestModule, type Api } from '@deuteron/platform/rest';
import { Health, RuntimeModule, type Config } from '@deuteron/platform/runtime';
import { DomainModule } from '@deuteron/plugins/registry';
import type { DynamicModule, Type } from '@nestjs/common';

export function backendsOf(config: Config): Backends {
  return new Backends(config, [OVN_BACKEND, AGENTS_BACKEND]);
}

/** What the gateway imports beside the API's own modules. */
export function backendModules(config: Config): (Type | DynamicModule)[] {
  const backends = backendsOf(config);
  return [BackendsModule.of(backends), ...backends.modules];
}

/** What a gateway of this configuration would serve. Nothing is started. */
export function inspectGateway(config: Config): Promise<Api> {
  return inspectApi(RuntimeModule.of(config, new Health(), [DomainModule, RestModule, ...backendModules(config)]));
}
