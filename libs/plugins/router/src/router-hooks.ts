import type { FixedIp } from '@deuteron/core/addressing';
import type { Session, Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import type { Association } from './floating-ips/associations.js';
import type { FloatingIp } from './floating-ips/floating-ip.resource.js';
import type { RouterMode } from './router-backend.js';
import type { RouterPortsChange } from './routers/dependents.js';
import type { ExtraRoute } from './routers/router.resource.js';

/** Vetoes of a user's changes to a router, which is locked. The server's own, through `Routers`, do not call them. */
export abstract class RouterHooks {
  beforeRoutesRemoved?(session: Session, routerId: string, routes: readonly ExtraRoute[]): Promise<void>;

  /** The router has been given an interface or another subnet on one. */
  afterInterfaceAdded?(session: Session, routerId: string): Promise<void>;

  /** A port of the router had addresses on these subnets before the change. The router may still be on some. */
  afterPortChanged?(tx: Transaction, viewer: Viewer, routerId: string, subnetIds: readonly string[]): Promise<void>;

  beforeDelete?(tx: Transaction, viewer: Viewer, routerId: string): Promise<void>;
}

/** Vetoes and follow-ups for a backend. Every write calls these, the server's own too. The router is locked. */
export abstract class RouterStorageHooks {
  /** Also called for a router that is being deleted. Called in turn. */
  afterGatewaysChanged?(tx: Transaction, viewer: Viewer, change: RouterPortsChange): Promise<void>;

  /** Called in turn, before the router's ports and hosts follow. */
  afterModeChanged?(tx: Transaction, routerId: string, before: RouterMode, after: RouterMode): Promise<void>;
}

/** For backends, and for other uses of a floating IP than an association with one port. */
export abstract class FloatingIpHooks {
  /** Reads `port_forwardings`, by floating IP. */
  portForwardingsOf?(session: Session, ids: readonly string[]): Promise<(id: string) => FloatingIp['port_forwardings']>;

  beforeAssociate?(session: Session, id: string, portId: string): Promise<void>;

  beforeDelete?(session: Session, id: string): Promise<void>;

  /** Floating IPs were created, updated or deleted. These are their associations, both before and after. */
  afterChange?(tx: Transaction, associations: readonly Association[]): Promise<void>;

  /** The port is locked, and has only these addresses from now on. A router interface that is removed has none. */
  afterAddressesChanged?(tx: Transaction, portId: string, addresses: readonly FixedIp[]): Promise<void>;
}
