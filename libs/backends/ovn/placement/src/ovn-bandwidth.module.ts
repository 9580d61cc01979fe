import { BandwidthSource } from '@deuteron/integrations/placement';
import { Config, Section, StringOption } from '@deuteron/platform/runtime';
import { Global, Module } from '@nestjs/common';
import { Bandwidth } from './bandwidth.js';

@Section('ml2')
export class TunnelProviderOptions {
  @StringOption('The name under which a chassis declares the bandwidth of its tunnelled networks.')
  tunnelled_network_rp_name = 'rp_tunnelled';
}

function createSource(config: Config): BandwidthSource {
  const tunnels = config.get(TunnelProviderOptions).tunnelled_network_rp_name;
  return { resourceFor: (placement) => new Bandwidth(placement, tunnels) };
}

@Global()
@Module({
  providers: [{ provide: BandwidthSource, inject: [Config], useFactory: createSource }],
  exports: [BandwidthSource],
})
export class OvnBandwidthModule {}
