import { Module } from '@nestjs/common';
import { Agents } from './agents.js';
import { AvailabilityZones } from './availability-zones.js';

@Module({ providers: [Agents, AvailabilityZones], exports: [Agents, AvailabilityZones] })
export class AgentsModule {}
