/** What this process knows of its own state. Tasks and elections keep it current, and a heartbeat passes it on. */
export const vitals = {
  /** The service that this process is. A command is none. */
  service: undefined as string | undefined,
  /** The elections that it takes part in. */
  elections: new Set<{ readonly leading: boolean }>(),
  /** Each task whose last run failed, and why. */
  troubles: new Map<{ readonly name: string }, string>(),
  /** The tasks and queues that are in use. The process is idle while none of them is busy. */
  workers: new Set<{ readonly name: string; readonly busy: boolean }>(),
};
