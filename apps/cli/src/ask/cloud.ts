import { OvnCloud } from '@deuteron/backends/ovn/diagnosis';
import { Cloud } from '@deuteron/core/diagnosis';
import type { Config } from '@deuteron/platform/runtime';
import { needsOvnError, usesOvn } from '../needed-services.js';

export function openCloud(config: Config, timeoutMs: number): Cloud {
  return usesOvn(config) ? new OvnCloud(config, timeoutMs) : new Cloud(config, timeoutMs);
}

export function requireOvn(cloud: Cloud, command: string): OvnCloud {
  if (cloud instanceof OvnCloud) return cloud;
  throw needsOvnError(`"${command}"`);
}
