export { PlacementModule, PlacementReports } from './placement.module.js';
