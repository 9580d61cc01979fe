/** What a backend knows of its own objects, and which backend is asked about which. */
import type { Backend, Backends } from '@deuteron/core/backends';
import type { Session } from '@deuteron/platform/database';
import type { Finding, Link, Step } from './chain.js';
import type { Cloud } from './cloud.js';
import type { FloatingIp } from './explain/floating-ip.js';
import type { Port } from './explain/port.js';
import type { Router } from './explain/router.js';
import type { Vpn } from './explain/vpn.js';

/** What each check reads: the cloud's servers, and one snapshot of SQL. */
export interface Context {
  readonly cloud: Cloud;
  readonly session: Session;
  readonly diagnoses: Diagnoses;
}

/** A backend's steps follow the link `database`, which is the same for all. */
export interface BackendDiagnosis {
  readonly backend: Backend;
  /** Starts to connect to its servers, for a question that will need them. */
  connect?(): void;
  /** How a port's changes reach the backend. It is asked of every port, since one may keep a copy of another's. */
  portDeliverySteps(context: Context, port: Port): Step[];
  /** What one of its ports needs in order to carry packets. */
  portWiringSteps(context: Context, port: Port): Promise<Step[]>;
  checkPortStatus(context: Context, port: Port): Promise<Finding | undefined>;
  routerDeliverySteps(context: Context, router: Router): Step[];
  /** What a router needs in order to carry packets. The link `gateway` says where it runs. */
  routerWiringSteps(context: Context, router: Router): Promise<Step[]>;
  floatingIpSteps(context: Context, floatingIp: FloatingIp): Step[];
  /** What a VPN service needs before its tunnels can come up. */
  vpnSteps(context: Context, vpn: Vpn): Step[];
  /** Its own servers, for `status`. */
  checkServers?(): Promise<Link[]>;
  /** What is wrong with its objects, for `status`. */
  survey(context: Context): Promise<Link[]>;
}

export class Diagnoses {
  /** The first of `all` explains what belongs to no backend. */
  constructor(
    readonly backends: Backends,
    readonly all: readonly [BackendDiagnosis, ...BackendDiagnosis[]],
  ) {}

  ofPort({ router_id, driver = '' }: Port): BackendDiagnosis {
    if (router_id !== undefined) return this.ofPlugin('router');
    return this.all.find(({ backend }) => driver in backend.mechanismDrivers) ?? this.all[0];
  }

  ofPlugin(name: 'router' | 'vpnaas'): BackendDiagnosis {
    const chosen = this.backends.servicePlugins.chosen.find(({ plugin }) => plugin === name);
    return this.all.find(({ backend }) => chosen && backend.servicePlugins?.includes(chosen)) ?? this.all[0];
  }
}
