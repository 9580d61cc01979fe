export { PlacementModule, PlacementReports } from './placement.module.js';
export { PlacementReservations } from './reservations.js';
