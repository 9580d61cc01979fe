import type { SubnetRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import type { Subnet, SubnetPatch } from './subnet.resource.js';

/** Vetoes and follow-ups for subnets, whether a request or the server itself writes them. */
export abstract class SubnetHooks {
  /** The network's ports already have their SLAAC addresses on the new subnets. Called in turn. */
  afterCreate?(tx: Transaction, subnets: readonly SubnetRow[]): Promise<void>;

  /** Called together. */
  beforeUpdate?(tx: Transaction, viewer: Viewer, subnet: Subnet, patch: SubnetPatch): Promise<void>;

  /** `subnet` is as it was before the patch. Called in turn. */
  afterUpdate?(tx: Transaction, subnet: Subnet, patch: SubnetPatch): Promise<void>;

  /** The subnet is locked. It is not called for the subnets that go with their network. Called together. */
  beforeDelete?(tx: Transaction, viewer: Viewer, subnet: Subnet): Promise<void>;
}
