import { AddressingModule } from '@deuteron/domain/addressing';
import { CommonModule } from '@deuteron/domain/common';
import { Module } from '@nestjs/common';

/** Every subject, and the handlers whose writes span several. */
@Module({ imports: [CommonModule, AddressingModule] })
export class DomainModule {}
