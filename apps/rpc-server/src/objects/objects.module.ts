import {
  ForwardingPushes,
  LogPushes,
  ObjectPushes,
  SubportBindings,
  TrunkPushes,
} from '@deuteron/backends/agents/objects';
import { PortsModule } from '@deuteron/core/ports';
import { Module } from '@nestjs/common';
import { LoggingController } from './logging.controller.js';
import { PullController } from './pull.controller.js';
import { TrunksController } from './trunks.controller.js';

/** The versioned objects that agents pull and are pushed, and the topics of the plugins that they belong to. */
@Module({
  imports: [PortsModule],
  controllers: [PullController, TrunksController, LoggingController],
  providers: [ObjectPushes, TrunkPushes, SubportBindings, ForwardingPushes, LogPushes],
})
export class ObjectsModule {}
