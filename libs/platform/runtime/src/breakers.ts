import { Counter, Gauge } from 'prom-client';

interface Breaker {
  readonly opened: boolean;
  on(event: 'open' | 'shutdown', listener: () => void): unknown;
}

const breakers = new Map<Breaker, string>();

const trips = new Counter({
  name: 'deuteron_breaker_trips_total',
  help: 'Times that a circuit breaker opened. It opens again each time that its trial call fails.',
  labelNames: ['dependency'],
});

// Read at each scrape: an idle breaker turns half open and lets calls pass, but never reports that it has closed.
new Gauge({
  name: 'deuteron_breaker_open',
  help: 'Whether calls to a dependency are being refused without a try (1) or not (0).',
  labelNames: ['dependency'],
  collect() {
    for (const [dependency, entries] of Map.groupBy(breakers, ([, name]) => name))
      this.set({ dependency }, Number(entries.some(([breaker]) => breaker.opened)));
  },
});

export function measureBreaker(dependency: string, breaker: Breaker): void {
  breakers.set(breaker, dependency);
  trips.inc({ dependency }, 0);
  breaker.on('open', () => trips.inc({ dependency }));
  breaker.on('shutdown', () => breakers.delete(breaker));
}
