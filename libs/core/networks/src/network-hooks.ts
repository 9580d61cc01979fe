import type { Transaction } from '@deuteron/platform/database';
import type { UpdateAttempt, Viewer } from '@deuteron/platform/rest';
import type { Network, NetworkPatch, NewNetwork } from './network.resource.js';

/** Vetoes and follow-ups for networks, whether a request or the server itself writes them. */
export abstract class NetworkHooks {
  /** Called in turn. */
  afterCreate?(tx: Transaction, viewer: Viewer, network: NewNetwork & { id: string }): Promise<void>;

  /** Wraps a request's update, for what must be done outside its transaction. */
  aroundUpdate?(attempt: UpdateAttempt): UpdateAttempt;

  /** `network` is as it was before the patch. Called in turn. */
  afterUpdate?(tx: Transaction, viewer: Viewer, network: Network, patch: NetworkPatch): Promise<void>;

  /** Before the network's ports are looked at, so a hook may remove some. Called together. */
  beforeDelete?(tx: Transaction, viewer: Viewer, networkId: string): Promise<void>;
}
