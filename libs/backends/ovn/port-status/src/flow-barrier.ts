import { nb } from '@deuteron/ovn-schema';
import type { Index, Operation, Table } from '@deuteron/platform/ovsdb';
import { createLogger } from '@deuteron/platform/runtime';

const log = createLogger('port-status');

/** After this long a migration goes ahead anyway: a pause in the guest's traffic is better than a failed migration. */
const PATIENCE_MS = 30_000;

interface Progress {
  readonly name: string;
  readonly nb_cfg: number;
}

interface Northbound {
  table(name: 'NB_Global'): { first(): { readonly nb_cfg: number } | undefined };
  transact(operations: Operation[]): Promise<unknown>;
}

interface Wait {
  readonly chassis: string;
  readonly timer: NodeJS.Timeout;
  generation: number;
  over: boolean;
}

/**
 * Tells when a migration's destination has installed a port's flows. OVN reports no `up` for an additional chassis, so
 * this raises `nb_cfg` after the claim: a chassis echoes that number once all that came before it is in its switch.
 */
export class FlowBarrier {
  private readonly waits = new Map<string, Wait>();
  private readonly progress: Index<Progress>;

  constructor(
    private readonly northbound: Northbound,
    chassis: Pick<Table<Progress>, 'index' | 'onChange'>,
    private readonly onPassed: (portId: string) => void,
  ) {
    this.progress = chassis.index(({ name }) => name);
    chassis.onChange(() => this.check());
  }

  /** The first question about a port begins the wait. */
  passed(portId: string, chassis: string): boolean {
    const wait = this.waits.get(portId) ?? this.begin(portId, chassis);
    return wait.over && wait.chassis === chassis;
  }

  forget(portId: string): void {
    clearTimeout(this.waits.get(portId)?.timer);
    this.waits.delete(portId);
  }

  private begin(portId: string, chassis: string): Wait {
    const timer = setTimeout(() => {
      log.warn({ port: portId, chassis }, 'The destination of a migration has not confirmed its flows; going ahead');
      this.end(portId, wait);
    }, PATIENCE_MS).unref();
    const wait: Wait = { chassis, timer, generation: Infinity, over: false };
    this.waits.set(portId, wait);
    this.northbound.transact([nb.mutate('NB_Global', [], [['nb_cfg', '+=', 1]])]).then(
      () => {
        wait.generation = this.northbound.table('NB_Global').first()?.nb_cfg ?? 0;
        this.check();
      },
      // The comparison that follows a reconnection asks again.
      () => this.forget(portId),
    );
    return wait;
  }

  private check(): void {
    for (const [portId, wait] of this.waits) {
      const reached = this.progress.first(wait.chassis)?.nb_cfg ?? 0;
      if (!wait.over && reached >= wait.generation) this.end(portId, wait);
    }
  }

  private end(portId: string, wait: Wait): void {
    clearTimeout(wait.timer);
    wait.over = true;
    this.onPassed(portId);
  }
}
