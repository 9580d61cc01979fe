import type { TransitDetails } from '@deuteron/bus';
import type { VpnServiceRow } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import type { RouterRef } from '@deuteron/plugins/router';

/** Where VPN services run, and what their hosts are told. Each method that writes gets a router that is locked. */
export abstract class VpnBackend {
  /** Whether a tunnel may join IPv6 subnets. */
  abstract readonly carriesIpv6: boolean;

  /**
   * Whether only a report with `updated_pending_status` ends a pending status. That is needed where the server makes a
   * running connection pending again, since a report from before must then not count.
   */
  abstract readonly needsPendingFlag: boolean;

  /** For how many `vpn_check_interval`s a connection may be pending before its hosts are reminded. */
  abstract readonly roundsBeforeReminder: number;

  /** Absent where services run on their router's own hosts. */
  abstract readonly agents?: VpnAgents;

  /** The hosts that are told of a change to the router's services. */
  abstract hostsOf(session: Session, routerId: string): Promise<string[]>;

  abstract servicesOn(session: Session, host: string): Promise<VpnServiceRow[]>;

  abstract survey(session: Session): Promise<VpnSurvey>;

  /** A new service is in ERROR. If it can run, the backend gives it its external addresses and PENDING_CREATE. */
  abstract serviceCreated(tx: Transaction, router: RouterRef): Promise<void>;

  abstract lastServiceDeleted(tx: Transaction, router: RouterRef): Promise<void>;

  /** Follows a change to the peer CIDRs of the router's connections. */
  abstract peersChanged(tx: Transaction, router: RouterRef): Promise<void>;
}

export const TROUBLES = ['waiting', 'unhosted', 'dead_agent', 'pending'] as const;
export type Trouble = (typeof TROUBLES)[number];

/** A router whose services wait for a first agent, have none, have a dead one, or lack its report. */
export interface TroubledRouter {
  router_id: string;
  trouble: Trouble;
  /** Whether a dead agent has left along with its chassis, as in a restart, and not fallen silent. */
  left_with_chassis: 0 | 1;
}

export interface VpnSurvey {
  troubled: TroubledRouter[];
  anyAgentAlive: boolean;
}

export interface VpnAgent {
  id: string;
  host: string;
  alive: boolean;
}

/** Agents that run only VPNs, and to which routers are scheduled (`vpn-agent-scheduler`). */
export interface VpnAgents {
  /** The router keeps its agent, unless that is dead and `failover` is set. Resolves to the agent that it is on. */
  schedule(tx: Transaction, router: RouterRef, options: { failover: boolean }): Promise<VpnAgent | undefined>;

  addRouter(tx: Transaction, agentId: string, routerId: string): Promise<void>;

  removeRouter(tx: Transaction, agentId: string, routerId: string): Promise<void>;

  /** How an agent connects its namespace to the router and to the external network. */
  transitDetails(session: Session, routerId: string): Promise<TransitDetails>;
}
