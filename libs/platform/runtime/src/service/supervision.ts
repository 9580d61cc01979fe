/** What a service tells the process that started it with an IPC channel, as `deuteron serve` does. */
export type ServiceReport =
  | { readonly event: 'started'; readonly healthUrl: string; readonly unknownOptions: readonly string[] }
  | { readonly event: 'refused'; readonly reason: string };

/** Resolves to false when there is no supervisor to tell. */
export function tellSupervisor(report: ServiceReport): Promise<boolean> {
  return new Promise((resolve) => {
    if (process.send && process.connected) process.send(report, (error: Error | null) => resolve(!error));
    else resolve(false);
  });
}

/** The channel closes however the supervisor ends, even by SIGKILL. */
export function whenOrphaned(react: () => void): void {
  if (!process.send) return;
  if (process.connected) process.once('disconnect', react);
  else react();
}
