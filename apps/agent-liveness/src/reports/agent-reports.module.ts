import { BusModule } from '@deuteron/bus';
import { Database, Leases } from '@deuteron/platform/database';
import { Task } from '@deuteron/platform/runtime';
import { Module, type OnApplicationBootstrap } from '@nestjs/common';
import { ReportsController } from './reports.controller.js';
import { Reports } from './reports.js';

/** Catches a segment that was created while a host's mappings changed, when neither transaction saw the other. */
const SEGMENT_CHECK_MS = 60_000;

/** Every copy takes the reports of RPC agents. One also checks which hosts reach each segment. */
@Module({ imports: [BusModule], providers: [Reports], controllers: [ReportsController] })
export class AgentReportsModule implements OnApplicationBootstrap {
  constructor(
    private readonly db: Database,
    private readonly leases: Leases,
    private readonly reports: Reports,
  ) {}

  onApplicationBootstrap(): void {
    const mapSegments = () => this.db.transaction('map_segments', (tx) => this.reports.mapSegments(tx));
    this.leases.runWhileHeld('segment-hosts', new Task('map segments', mapSegments, { everyMs: SEGMENT_CHECK_MS }));
  }
}
