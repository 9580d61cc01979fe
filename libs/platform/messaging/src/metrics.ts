import { Counter, Histogram } from 'prom-client';

const buckets = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 2.5, 10];

export const callSeconds = new Histogram({
  name: 'deuteron_rpc_call_duration_seconds',
  help: 'Time from sending a call to its outcome.',
  labelNames: ['topic', 'method', 'outcome'],
  buckets,
});

export const handlerSeconds = new Histogram({
  name: 'deuteron_rpc_handler_duration_seconds',
  help: 'Time spent serving a call or a cast.',
  labelNames: ['topic', 'method', 'outcome'],
  buckets,
});

export const malformedMessages = new Counter({
  name: 'deuteron_rpc_malformed_messages_total',
  help: 'Requests and replies that were dropped as unreadable.',
});

export const publishedNotifications = new Counter({
  name: 'deuteron_notifications_published_total',
  help: 'Notifications that every configured driver has taken.',
});

export const reconnections = new Counter({
  name: 'deuteron_rabbitmq_disconnections_total',
  help: 'Connections to RabbitMQ that were lost.',
});
