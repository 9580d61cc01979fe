import { Counter, Histogram } from 'prom-client';

export const disconnections = new Counter({
  name: 'deuteron_ovsdb_disconnections_total',
  help: 'Connections to an OVSDB database that were lost.',
  labelNames: ['database'],
});

export const operationsSent = new Counter({
  name: 'deuteron_ovsdb_operations_total',
  help: 'Operations sent in OVSDB transactions.',
  labelNames: ['database'],
});

export const transactionSeconds = new Histogram({
  name: 'deuteron_ovsdb_transaction_duration_seconds',
  help: 'Time from sending an OVSDB transaction to its outcome.',
  labelNames: ['database'],
  buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5],
});
