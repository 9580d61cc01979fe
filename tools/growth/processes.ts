import { readFileSync, writeFileSync } from 'node:fs';
import type { Daemon } from '../cloud/daemon.ts';

/** /proc counts CPU time in hundredths of a second. */
const TICK_MS = 10;

const fileOf = ({ pid }: Daemon, name: string) => `/proc/${String(pid)}/${name}`;

function megabytes(daemon: Daemon, field: string): number {
  return (
    Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(readFileSync(fileOf(daemon, 'status'), 'utf8'))?.[1]) / 1024
  );
}

export const residentMegabytes = (daemon: Daemon) => megabytes(daemon, 'VmRSS');

/** The largest resident set since the process began, or since `forgetPeak`. */
export const peakMegabytes = (daemon: Daemon) => megabytes(daemon, 'VmHWM');

export function forgetPeak(daemon: Daemon): void {
  writeFileSync(fileOf(daemon, 'clear_refs'), '5');
}

export function cpuMs(daemon: Daemon): number {
  const stat = readFileSync(fileOf(daemon, 'stat'), 'utf8');
  const [user, system] = stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .slice(11);
  return (Number(user) + Number(system)) * TICK_MS;
}
