import { BackendAgents } from '@deuteron/core/agents';
import { Global, Module } from '@nestjs/common';
import { OvnAgents } from './ovn-agents.js';

@Global()
@Module({ providers: [{ provide: BackendAgents, useClass: OvnAgents }], exports: [BackendAgents] })
export class OvnMl2Module {}
