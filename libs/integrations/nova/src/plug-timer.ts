import type { NovaEvent } from '@deuteron/bus';
import { LRUCache } from 'lru-cache';
import { Histogram } from 'prom-client';

const delay = new Histogram({
  name: 'deuteron_port_up_to_nova_seconds',
  help: 'Time from learning that a port is up until Nova has answered its network-vif-plugged.',
  buckets: [0.01, 0.025, 0.05, 0.1, 0.25, 1, 2.5, 10, 60, 300],
});

/** Times the events that a boot waits for, on the clock of `performance.now()`. */
export class PlugTimer {
  /** By port. An entry expires, since another copy may have sent its event. */
  private readonly seenAt = new LRUCache<string, number>({ max: 10_000, ttl: 60_000 });

  start({ name, tag }: NovaEvent, seenAt: number): void {
    if (name === 'network-vif-plugged') this.seenAt.set(tag, seenAt);
  }

  /** An event whose start is not known here is timed from its commit. */
  stop({ name, tag }: NovaEvent, committedAt: number): void {
    if (name !== 'network-vif-plugged') return;
    delay.observe((performance.now() - Math.min(this.seenAt.get(tag) ?? Infinity, committedAt)) / 1000);
    this.seenAt.delete(tag);
  }
}
