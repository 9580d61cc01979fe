import type { Session, Transaction } from '@deuteron/platform/database';
import type { Caller, UpdateAttempt } from '@deuteron/platform/rest';
import type { Port, PortPatch } from './port.resource.js';

export type PortDevice = Pick<Port, 'project_id' | 'network_id' | 'device_id' | 'device_owner'>;

/** Vetoes and follow-ups for requests to `/ports`. The server's own writes, through `Ports`, do not call them. */
export abstract class PortHooks {
  /** Before a port is created, and before its `device_id` or `device_owner` changes. Called together. */
  checkDevice?(session: Session, caller: Caller, port: PortDevice): Promise<void>;

  /** Wraps a request's update, for what must be done outside its transaction. */
  aroundUpdate?(attempt: UpdateAttempt): UpdateAttempt;

  /** `port` is as it was before the patch. Called in turn. */
  afterUpdate?(tx: Transaction, caller: Caller, port: Port, patch: PortPatch): Promise<void>;

  /** The ports are locked. Called together. */
  beforeDelete?(tx: Transaction, caller: Caller, ports: readonly Port[]): Promise<void>;
}
