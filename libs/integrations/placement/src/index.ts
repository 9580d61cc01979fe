export * from './client.js';
export { BandwidthSource, PlacementModule, PlacementReports } from './placement.module.js';
export * from './refusals.js';
export * from './reporter.js';
export { PlacementReservations } from './reservations.js';
