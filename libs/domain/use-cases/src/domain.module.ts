import { AddressingModule } from '@deuteron/domain/addressing';
import { AgentsModule } from '@deuteron/domain/agents';
import { CommonModule } from '@deuteron/domain/common';
import { QuotasModule } from '@deuteron/domain/quotas';
import { SecurityModule } from '@deuteron/domain/security';
import { Module } from '@nestjs/common';

/** Every subject, and the handlers whose writes span several. */
@Module({ imports: [CommonModule, AddressingModule, AgentsModule, QuotasModule, SecurityModule] })
export class DomainModule {}
