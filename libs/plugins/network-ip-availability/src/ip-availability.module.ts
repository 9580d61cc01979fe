import { Module } from '@nestjs/common';
import { IpAvailabilities } from './ip-availabilities.js';

@Module({ providers: [IpAvailabilities] })
export class IpAvailabilityModule {}
