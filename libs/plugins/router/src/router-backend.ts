import type { RouterExtrasRow } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import { Injectable, Optional } from '@nestjs/common';

export type RouterMode = Pick<RouterExtrasRow, 'ha' | 'distributed'>;

/** Null leaves the choice to the configuration. */
export type ModeRequest = { readonly [Name in keyof RouterMode]?: boolean | null };

export interface RouterHost {
  readonly agentId: string;
  /** What `l3-agents` shows beside the agent's own attributes. */
  readonly attributes: Readonly<Record<string, unknown>>;
}

export interface RouterHostChange {
  readonly action: 'add' | 'update' | 'remove';
  readonly routerId: string;
  readonly agentId: string;
  readonly priority?: number;
}

/** What depends on how routers are run. */
export abstract class RouterBackend {
  /** The status of a floating IP that has just been given a router. */
  abstract readonly floatingIpStatus: string;

  /** Fills in the defaults, and refuses a mode that the backend, or the driver of a flavor, cannot run. */
  abstract modeFor(request: ModeRequest, flavorDriver?: string): RouterMode;

  /** For a backend with several providers: the driver of the one that runs routers in this mode. */
  driverFor?(mode: RouterMode): string;

  /** The router's rows are there, but not yet its gateway. */
  afterCreate?(tx: Transaction, routerId: string): Promise<void>;

  /** Wraps each write of a router's attributes, gateways or interfaces. */
  aroundChange?<T>(tx: Transaction, routerId: string, write: () => Promise<T>): Promise<T>;

  /** The router has lost all of its ports, and is about to be deleted. */
  beforeRemove?(tx: Transaction, routerId: string): Promise<void>;

  /** The `device_owner` of a new interface. */
  abstract interfaceOwner(session: Session, routerId: string): Promise<string>;

  /** The zones that a router's hints may name. */
  abstract zones(session: Session): Promise<string[]>;

  /** Reads `availability_zones`, by router. */
  abstract zonesOf(session: Session, routerIds: readonly string[]): Promise<(id: string, hints: string[]) => string[]>;

  abstract hostsOf(routerId: string): Promise<RouterHost[]>;

  abstract routersOn(agentId: string): Promise<string[]>;

  abstract changeHost(change: RouterHostChange): Promise<void>;
}

/** A cloud without a router plugin has no backend. It has the plugin's hooks, which do not ask for one. */
@Injectable()
export class ConfiguredRouterBackend {
  constructor(@Optional() private readonly backend?: RouterBackend) {}

  get(): RouterBackend {
    if (!this.backend) throw new Error('service_plugins names no router plugin');
    return this.backend;
  }
}
