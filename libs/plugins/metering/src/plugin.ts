import type { Plugin } from '@deuteron/core/extensions';
import { MechanismOptions } from '@deuteron/model';
import { Module } from '@nestjs/common';
import { ENTITIES } from './entities.js';
import { MeteringLabelHandler } from './label.handler.js';
import { MeteringRuleHandler } from './rule.handler.js';

const EXTENSIONS = [
  {
    extensions: [
      ['metering', 'Neutron Metering', '2013-06-12', "Labels that count the traffic through routers' gateways."],
      [
        'metering_source_and_destination_fields',
        'Neutron Metering with source and destination filtering',
        '2020-08-21T08:12:00-00:00',
        'Metering rules that match a source and a destination.',
      ],
    ],
  },
] as const;

declare module '@deuteron/core/extensions' {
  interface Plugins {
    metering: { extensions: typeof EXTENSIONS };
  }
}

const NOTHING_IS_COUNTED =
  "The metering plugin stores labels and rules, but nothing is counted, as under Neutron: only L3 agents' routers can be metered.";

@Module({ providers: [MeteringLabelHandler, MeteringRuleHandler] })
class MeteringModule {}

export const meteringPlugin: Plugin = {
  name: 'metering',
  otherNames: ['neutron.services.metering.metering_plugin.MeteringPlugin'],
  extensions: EXTENSIONS,
  entities: ENTITIES,
  module: MeteringModule,
  remarks: (_session, config) =>
    Promise.resolve(config.get(MechanismOptions).mechanism_drivers.includes('ovn') ? [NOTHING_IS_COUNTED] : []),
};
