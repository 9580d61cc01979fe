import { EVERYTHING, type Viewer } from '@deuteron/platform/rest';

/** On whose account a change is made. A `Caller` is one. */
export interface Actor extends Viewer {
  readonly isAdmin: boolean;
}

/** For what the server wires up by itself, such as a VPN's transit network. */
export const SERVER: Actor = { ...EVERYTHING, isAdmin: true };
