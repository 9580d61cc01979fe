import { AddressingModule } from '@deuteron/core/addressing';
import { BackendAgents } from '@deuteron/core/agents';
import { PortsModule } from '@deuteron/core/ports';
import { Global, Module } from '@nestjs/common';
import { MetadataNetworkHooks, MetadataSubnetHooks } from './metadata-hooks.js';
import { MetadataPorts } from './metadata-ports.js';
import { OvnAgents } from './ovn-agents.js';

@Global()
@Module({
  imports: [AddressingModule, PortsModule],
  providers: [
    MetadataPorts,
    MetadataNetworkHooks,
    MetadataSubnetHooks,
    { provide: BackendAgents, useClass: OvnAgents },
  ],
  exports: [BackendAgents],
})
export class OvnMl2Module {}
