import { Module } from '@nestjs/common';
import { OvsPortHooks } from './port-hooks.js';

@Module({ providers: [OvsPortHooks] })
export class OvsModule {}
