import { Module } from '@nestjs/common';
import { Agents } from './agents.js';
import { AvailabilityZones } from './availability-zones.js';
import { DhcpHosts } from './dhcp-hosts.js';

@Module({ providers: [Agents, AvailabilityZones, DhcpHosts], exports: [Agents, AvailabilityZones, DhcpHosts] })
export class AgentsModule {}
