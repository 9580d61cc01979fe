import { TunnelReason } from '@deuteron/bus';
import { backoffDelay } from '@deuteron/platform/runtime';
import type { TunnelState } from './ike-daemon.js';
import type { Tunnel } from './tunnel.js';

const BACKOFF = { firstMs: 1000, maxMs: 30_000 };

export interface TunnelStatus {
  readonly status: 'ACTIVE' | 'DOWN' | 'ERROR';
  readonly reason?: string;
}

/** The attempts and failures of one tunnel. They are forgotten when the tunnel's settings change. */
export class Progress {
  /** The last failure that the daemon has logged. */
  lastFailure?: string;
  private attempts = 0;
  private attemptedAt = -Infinity;

  constructor(readonly tunnel: Tunnel) {}

  /** How soon to look again at a tunnel that is ours to bring up. */
  get pauseMs(): number {
    return backoffDelay(BACKOFF, Math.max(this.attempts, 1));
  }

  tunnelStatus({ up, complete }: TunnelState): TunnelStatus {
    if (complete) this.attempts = 0;
    if (!up) {
      return {
        status: 'DOWN',
        reason: this.lastFailure ?? (this.tunnel.initiates ? TunnelReason.negotiating : TunnelReason.waiting),
      };
    }
    this.lastFailure = undefined;
    return { status: 'ACTIVE' };
  }

  /** Whether to initiate now. A negotiation is given time, but not forever, since the peer may have forgotten it. */
  shouldInitiate({ negotiating }: TunnelState, nowMs: number): boolean {
    if (nowMs - this.attemptedAt < (negotiating ? BACKOFF.maxMs : this.pauseMs)) return false;
    this.attempts++;
    this.attemptedAt = nowMs;
    return true;
  }
}
