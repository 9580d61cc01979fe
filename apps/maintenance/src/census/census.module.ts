import { ModelModule } from '@deuteron/model';
import { Leases } from '@deuteron/platform/database';
import { Module, type OnApplicationBootstrap } from '@nestjs/common';
import { Census } from './census.js';

@Module({ imports: [ModelModule], providers: [Census] })
export class CensusModule implements OnApplicationBootstrap {
  constructor(
    private readonly leases: Leases,
    private readonly census: Census,
  ) {}

  onApplicationBootstrap(): void {
    this.leases.runWhileHeld('census', this.census);
  }
}
