import { Module } from '@nestjs/common';
import { LoggableResourceHandler, LogHandler } from './log.handler.js';

@Module({ providers: [LogHandler, LoggableResourceHandler] })
export class LogModule {}
