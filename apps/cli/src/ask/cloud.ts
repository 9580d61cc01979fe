import { AGENTS_DIAGNOSIS } from '@deuteron/backends/agents/diagnosis';
import { OvnCloud, ovnDiagnosis } from '@deuteron/backends/ovn/diagnosis';
import { Cloud, Diagnoses } from '@deuteron/core/diagnosis';
import type { Config } from '@deuteron/platform/runtime';
import { backendsOf } from '../backends.js';
import { needsOvnError, usesOvn } from '../needed-services.js';

export function openCloud(config: Config, timeoutMs: number): Cloud {
  return usesOvn(config) ? new OvnCloud(config, timeoutMs) : new Cloud(config, timeoutMs);
}

export function requireOvn(cloud: Cloud, command: string): OvnCloud {
  if (cloud instanceof OvnCloud) return cloud;
  throw needsOvnError(`"${command}"`);
}

export function diagnosesOf(cloud: Cloud): Diagnoses {
  const backends = backendsOf(cloud.config);
  if (!(cloud instanceof OvnCloud)) return new Diagnoses(backends, [AGENTS_DIAGNOSIS]);
  return new Diagnoses(backends, [
    ovnDiagnosis(cloud),
    ...(backends.uses(AGENTS_DIAGNOSIS.backend) ? [AGENTS_DIAGNOSIS] : []),
  ]);
}
