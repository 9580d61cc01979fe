/** Asks a running service for its live heap or a CPU profile, through Node's own inspector. */
import { once } from 'node:events';
import type { Profiler } from 'node:inspector';
import type { Daemon } from '../cloud/daemon.ts';
import { LOOPBACK } from '../cloud/wait.ts';

/** The inspector's secret address then appears only in the service's log. */
export const INSPECTABLE = [`--inspect=${LOOPBACK}:0`, '--inspect-publish-uid=stderr'];

interface Reply {
  result?: unknown;
  error?: { message: string };
}

/** Node does not exit while an inspector is attached, so each use has a connection of its own. */
async function inspecting<T>(daemon: Daemon, use: (ask: (method: string) => Promise<unknown>) => Promise<T>) {
  const url = [...daemon.log().matchAll(/^Debugger listening on (\S+)/gm)].at(-1)?.[1];
  if (!url || daemon.state !== 'running') throw new Error(`${daemon.name} cannot be inspected; see ${daemon.logFile}`);
  const socket = new WebSocket(url);
  const closed = new AbortController();
  socket.addEventListener('close', () => closed.abort(new Error(`The inspector of ${daemon.name} hung up`)));
  let lastId = 0;
  const ask = async (method: string) => {
    socket.send(JSON.stringify({ id: ++lastId, method }));
    const [{ data }] = (await once(socket, 'message', closed)) as [{ data: string }];
    const { result, error } = JSON.parse(data) as Reply;
    if (error) throw new Error(`${daemon.name} refused ${method}: ${error.message}`);
    return result;
  };
  try {
    await once(socket, 'open', closed);
    return await use(ask);
  } finally {
    socket.close();
  }
}

/** What is left of the JavaScript heap after a full collection. */
export function liveHeapMegabytes(daemon: Daemon): Promise<number> {
  return inspecting(daemon, async (ask) => {
    await ask('HeapProfiler.collectGarbage');
    return ((await ask('Runtime.getHeapUsage')) as { usedSize: number }).usedSize / 2 ** 20;
  });
}

export function cpuProfile(daemon: Daemon, during: () => Promise<unknown>): Promise<Profiler.Profile> {
  return inspecting(daemon, async (ask) => {
    await ask('Profiler.enable');
    await ask('Profiler.start');
    await during();
    return ((await ask('Profiler.stop')) as Profiler.StopReturnType).profile;
  });
}
