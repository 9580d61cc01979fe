import { Gauge } from 'prom-client';

const dependencyUp = new Gauge({
  name: 'deuteron_dependency_up',
  help: 'Whether the service can use a dependency (1) or not (0).',
  labelNames: ['dependency'],
});

export interface Readiness {
  readonly ready: boolean;
  readonly checks: Record<string, boolean>;
}

/** What a service needs in order to do its job. A check reports what is already known; it does no I/O. */
export class Health {
  private readonly checks: { name: string; isUp: () => boolean }[] = [];
  private readonly tolerated = new Set<string>();

  /** Checks that share a name must all hold. */
  watch(name: string, isUp: () => boolean): void {
    this.checks.push({ name, isUp });
  }

  /** For a dependency without which the service still does part of its job: its check is shown, and decides nothing. */
  tolerate(name: string): void {
    this.tolerated.add(name);
  }

  /** Runs the checks, and records their results in the metrics. */
  readiness(): Readiness {
    const checks: Record<string, boolean> = {};
    for (const { name, isUp } of this.checks) checks[name] = (checks[name] ?? true) && isUp();
    for (const [dependency, up] of Object.entries(checks)) dependencyUp.set({ dependency }, Number(up));
    return { ready: Object.entries(checks).every(([name, up]) => up || this.tolerated.has(name)), checks };
  }
}
