import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@deuteron/platform/runtime';
import { Connection } from './connection.js';
import { decodeMembers, type WireDatum } from './datum.js';
import { dial, type TlsFiles } from './endpoint.js';

export interface ServerOptions {
  readonly endpoints: readonly string[];
  readonly tls?: TlsFiles;
  /** Stay with a cluster's leader. Locks need this, because each member keeps its own. */
  readonly leaderOnly: boolean;
  /** A server that says nothing for this long, though probed, counts as gone. */
  readonly silenceMs: number;
}

/** The database's row in the server's own `_Server` database. */
interface Status {
  name: string;
  model: 'standalone' | 'clustered' | 'relay';
  connected: boolean;
  leader: boolean;
  cid: WireDatum;
  index?: WireDatum;
}
type StatusUpdates = { Database?: Record<string, { new?: Status }> };

const FIRST_RETRY_MS = 50;
const LAST_RETRY_MS = 1000;
/** Readers try members in turn from a random one, which spreads them over a cluster. */
const READER_STAGGER_MS = 100;

/** Finds a server that is usable. Endpoints are tried side by side, so that one that hangs delays nothing. */
export class ServerFinder {
  private newest = { cluster: '', index: 0 };

  constructor(
    private readonly database: string,
    private readonly options: ServerOptions,
    private readonly onProblem: (endpoint: string, problem: string) => void,
  ) {}

  /** Keeps trying until the signal aborts. The connection closes itself when its server stops being usable. */
  async find(signal: AbortSignal): Promise<Connection | undefined> {
    const { endpoints, leaderOnly } = this.options;
    const found = new AbortController();
    const searching = AbortSignal.any([signal, found.signal]);
    const first = randomInt(endpoints.length);
    const attempts = endpoints.map(async (endpoint, position) => {
      const turn = leaderOnly ? 0 : (position + first) % endpoints.length;
      let delay = turn * READER_STAGGER_MS;
      while (await pause(delay, searching)) {
        const connection = await this.attempt(endpoint, searching);
        if (connection && !searching.aborted) {
          found.abort();
          return connection;
        }
        connection?.close(new Error('another server answered first'));
        delay = Math.min(Math.max(delay * 2, FIRST_RETRY_MS), LAST_RETRY_MS);
      }
      return undefined;
    });
    return (await Promise.all(attempts)).find(Boolean);
  }

  private async attempt(endpoint: string, signal: AbortSignal): Promise<Connection | undefined> {
    let connection: Connection | undefined;
    const abandon = () => connection?.close(new Error('no longer needed'));
    signal.addEventListener('abort', abandon);
    try {
      connection = new Connection(endpoint, dial(endpoint, this.options.tls), this.options.silenceMs);
      await this.watchStatus(connection);
      return connection;
    } catch (error) {
      abandon();
      if (!signal.aborted) this.onProblem(endpoint, messageOf(error));
      return undefined;
    } finally {
      signal.removeEventListener('abort', abandon);
    }
  }

  private async watchStatus(connection: Connection): Promise<void> {
    const statusIn = (updates: StatusUpdates) =>
      Object.values(updates.Database ?? {}).find((row) => row.new?.name === this.database)?.new;
    connection.onNotification('update', ([, updates]: [unknown, StatusUpdates]) => {
      const status = statusIn(updates);
      if (status) this.assertUsable(status);
    });
    // The index moves with every transaction, and only a follower can be behind.
    const columns = ['name', 'model', 'connected', 'leader', 'cid', ...(this.options.leaderOnly ? [] : ['index'])];
    await connection.request('monitor', ['_Server', 'status', { Database: { columns } }], (updates: StatusUpdates) =>
      this.assertUsable(statusIn(updates)),
    );
  }

  private assertUsable(status: Status | undefined): void {
    if (!status) throw new Error(`the server has no database ${this.database}`);
    if (status.model === 'standalone') return;
    if (!status.connected) throw new Error('the server is cut off from its cluster');
    if (this.options.leaderOnly && (status.model === 'relay' || !status.leader)) {
      throw new Error('the server is not the leader, so list every member of its cluster');
    }
    if (status.index === undefined) return;
    const cluster = String(decodeMembers(status.cid)[0]);
    const index = Number(decodeMembers(status.index)[0] ?? 0);
    if (!status.leader && cluster === this.newest.cluster && index < this.newest.index) {
      throw new Error('the server is behind what was already seen');
    }
    this.newest = { cluster, index };
  }
}

/** Sleeps, and says whether to go on. */
export async function pause(ms: number, signal: AbortSignal): Promise<boolean> {
  if (ms > 0) await sleep(ms, undefined, { signal }).catch(() => undefined);
  return !signal.aborted;
}
