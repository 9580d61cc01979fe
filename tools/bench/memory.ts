import { readdirSync, readFileSync } from 'node:fs';

export interface Memory {
  processes: number;
  pss_mb: number;
}

/** Proportional set size counts a shared page once in all, so it is fair to forking and threaded servers alike. */
export function memoryOf(roots: readonly number[]): Memory {
  const family = new Set(roots);
  const everyone = readdirSync('/proc').map(Number).filter(Number.isInteger);
  const children = Map.groupBy(everyone, (pid) => statusField(pid, 'status', 'PPid'));
  for (const pid of family) for (const child of children.get(pid) ?? []) family.add(child);
  const sizes = [...family].map((pid) => {
    const kilobytes = statusField(pid, 'smaps_rollup', 'Pss');
    if (kilobytes === undefined && (roots.includes(pid) || isRunning(pid))) {
      throw new Error(
        `Cannot read the memory of process ${pid}: it must run on this machine, as this user or under root`,
      );
    }
    return kilobytes ?? 0;
  });
  return { processes: family.size, pss_mb: sizes.reduce((sum, size) => sum + size, 0) / 1024 };
}

/** A zombie has no memory to report. */
function isRunning(pid: number): boolean {
  return statusField(pid, 'status', 'VmRSS') !== undefined;
}

function statusField(pid: number, file: string, field: string): number | undefined {
  try {
    const value = new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(readFileSync(`/proc/${pid}/${file}`, 'utf8'))?.[1];
    return value === undefined ? undefined : Number(value);
  } catch {
    return undefined;
  }
}
