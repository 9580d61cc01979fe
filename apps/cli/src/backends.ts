import { AGENTS_BACKEND } from '@deuteron/backends/agents/drivers';
import { OVN_BACKEND } from '@deuteron/backends/ovn/drivers';
import { Backends, BackendsModule } from '@deuteron/core/backends';
import type { Config } from '@deuteron/platform/runtime';
import type { DynamicModule, Type } from '@nestjs/common';

export function backendsOf(config: Config): Backends {
  return new Backends(config, [OVN_BACKEND, AGENTS_BACKEND]);
}

/** What the gateway imports beside the API's own modules. */
export function backendModules(config: Config): (Type | DynamicModule)[] {
  const backends = backendsOf(config);
  return [BackendsModule.of(backends), ...backends.modules];
}
