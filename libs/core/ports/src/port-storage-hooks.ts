import type { Session, Transaction } from '@deuteron/platform/database';
import type { Query, Viewer } from '@deuteron/platform/rest';
import type { Decision } from './binding/binder.js';
import type { NewPort, Port, PortPatch } from './port.resource.js';

/** A port as its one statement reads it. */
export interface StoredPort extends Pick<Port, 'id' | 'network_id' | 'qos_policy_id' | 'qos_network_policy_id'> {
  readonly vnic_type: string;
  readonly trunk_id: string | null;
}

/** For a plugin that stores something of its own with ports. Every read and write calls these, the server's own too. */
export abstract class PortStorageHooks {
  /** Resolves to the plugin's attributes, by port id. Ports that have none must cost no query. Called together. */
  readAttributes?(session: Session, query: Query, ports: readonly StoredPort[]): Promise<Map<string, Partial<Port>>>;

  /** `decisions` says how each port will be bound. Called together. */
  beforeInsert?(
    tx: Transaction,
    viewer: Viewer,
    ports: readonly NewPort[],
    decisions: readonly Decision[],
  ): Promise<void>;

  /** Called together, in the round trip that inserts the ports' other rows. */
  afterInsert?(tx: Transaction, ports: readonly (NewPort & { id: string })[]): Promise<void>;

  /** `port` is as it was before the patch, which bound it anew if there is a `decision`. Called in turn. */
  afterUpdate?(tx: Transaction, viewer: Viewer, port: Port, patch: PortPatch, decision?: Decision): Promise<void>;

  /** The ports' active bindings on `host` were replaced or removed, other than by an update of the port. Called together. */
  afterRebind?(tx: Transaction, ids: readonly string[], host: string): Promise<void>;

  /** Called together. */
  beforeRemove?(tx: Transaction, ids: readonly string[]): Promise<void>;
}
