import { LocalSwitch } from '@deuteron/node/host';
import { MessagingModule } from '@deuteron/platform/messaging';
import { Module } from '@nestjs/common';
import { AgentController } from './agent.controller.js';
import { VpnAgent } from './agent.js';
import { Server } from './server.js';

@Module({ imports: [MessagingModule], providers: [LocalSwitch, Server, VpnAgent], controllers: [AgentController] })
export class VpnAgentModule {}
