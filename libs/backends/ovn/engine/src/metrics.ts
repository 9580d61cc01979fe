import { Counter, Gauge, Histogram } from 'prom-client';

export const batchSeconds = new Histogram({
  name: 'deuteron_translator_batch_duration_seconds',
  help: 'Time from reading a batch of keys to its commit in Northbound.',
  buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5],
});

export const translatedKeys = new Counter({
  name: 'deuteron_translator_keys_total',
  help: 'Keys brought up to date, by kind and by why they were looked at.',
  labelNames: ['kind', 'cause'],
});

export const repairs = new Counter({
  name: 'deuteron_translator_repairs_total',
  help: 'Keys whose rows were found wrong and rewritten, by kind and by what found them: drift, stale or sweep.',
  labelNames: ['kind', 'cause'],
});

export const waitingKeys = new Gauge({
  name: 'deuteron_translator_waiting_keys',
  help: 'Keys that wait for a batch.',
});

export const failingKeys = new Gauge({
  name: 'deuteron_translator_failing_keys',
  help: 'Keys that could not be written and are being retried. The log has the reasons.',
});

export const largeKeys = new Gauge({
  name: 'deuteron_translator_large_keys',
  help: 'Keys with too many rows for one transaction, which are compared and written in pieces.',
});

export const unrepairedKeys = new Gauge({
  name: 'deuteron_translator_unrepaired_keys',
  help: 'Keys that the last full comparison left alone: orphans, or differences reported on an adopted cloud.',
  labelNames: ['reason'],
});
