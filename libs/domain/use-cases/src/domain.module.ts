import { AddressingModule } from '@deuteron/domain/addressing';
import { AgentsModule } from '@deuteron/domain/agents';
import { CommonModule } from '@deuteron/domain/common';
import { Module } from '@nestjs/common';

/** Every subject, and the handlers whose writes span several. */
@Module({ imports: [CommonModule, AddressingModule, AgentsModule] })
export class DomainModule {}
