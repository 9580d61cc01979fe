export type { Peer, Pending, Postponed } from './peer.js';
export { Relay } from './relay.js';
export {
  countSetAside,
  deleteSetAside,
  listSetAside,
  retrySetAside,
  SetAsideRow,
  type SetAsideFilter,
  type SetAsideItem,
} from './set-aside.js';
