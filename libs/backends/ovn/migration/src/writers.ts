import { MetadataPorts } from '@deuteron/backends/ovn/drivers';
import { NetworkLifecycle } from '@deuteron/core/ml2';
import { Ports } from '@deuteron/core/ports';
import type { INestApplicationContext } from '@nestjs/common';

/** The API's own writers, which keep addresses, segments and DNS names right as objects come and go. */
export class Writers {
  readonly ports: Ports;
  readonly networks: NetworkLifecycle;
  readonly metadata: MetadataPorts;

  constructor(app: INestApplicationContext) {
    this.ports = app.get(Ports);
    this.networks = app.get(NetworkLifecycle);
    this.metadata = app.get(MetadataPorts);
  }
}
