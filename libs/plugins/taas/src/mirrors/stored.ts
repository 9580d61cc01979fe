import { storedObject } from '@deuteron/model';
import type { Direction, TapMirrorRow } from '../entities.js';

/** OVN's rows and the agents' tunnel ports are named after only this much of a mirror's id. */
export const KEY_LENGTH = 6;

export const mirrorKeyOf = (id: string): string => id.slice(0, KEY_LENGTH);

export type Tunnels = Partial<Record<Direction, number | string>>;

export function tunnelsOf({ directions }: Pick<TapMirrorRow, 'directions'>): Tunnels {
  return storedObject(directions);
}
