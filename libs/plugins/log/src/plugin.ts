import type { Plugin } from '@deuteron/core/extensions';
import { LogPortHooks, LogSecurityGroupHooks } from './hooks.js';
import { LogModule } from './log.module.js';

const EXTENSIONS = [
  {
    dependsOnBackend: true,
    extensions: [
      ['logging', 'Logging API Extension', '2017-01-01', 'Logs of the packets that security groups accept or drop.'],
    ],
  },
] as const;

declare module '@deuteron/core/extensions' {
  interface Plugins {
    log: { extensions: typeof EXTENSIONS };
  }
}

export const logPlugin: Plugin = {
  name: 'log',
  otherNames: ['neutron.services.logapi.logging_plugin.LoggingPlugin'],
  extensions: EXTENSIONS,
  module: LogModule,
  hooks: [LogPortHooks, LogSecurityGroupHooks],
};
