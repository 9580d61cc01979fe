export * from './client.js';
export * from './link-providers.js';
export { TunnelProviderOptions } from './options.js';
export { type BandwidthSource, PlacementModule, PlacementReports } from './placement.module.js';
export * from './refusals.js';
export * from './reporter.js';
export { PlacementReservations } from './reservations.js';
