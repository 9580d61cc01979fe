import { setTimeout as sleep } from 'node:timers/promises';
import { portsIn } from '../bench/api.js';
import { figure, latency, table, whole } from './markdown.js';
import { forgetPeak, peakMegabytes } from './processes.js';
import type { Subject } from './subject.js';
import { Timings } from './timings.js';

const IDLE_MS = 2000;
const ORDERS = { 'by id': '', 'by name': '?sort_key=name&sort_dir=asc' };

/** Runs `action` while another client looks ports up, one after the other. */
async function beside<T>({ kept, findByDevice }: Subject, action: () => Promise<T>) {
  const gateway = kept.cloud.service('api-gateway');
  const [timings, ended] = [new Timings(), new AbortController()];
  const lookUp = async () => {
    while (!ended.signal.aborted) await timings.time('look-up', findByDevice);
  };
  forgetPeak(gateway);
  const [result] = await Promise.all([timings.time('action', action).finally(() => ended.abort()), lookUp()]);
  const seconds = figure(timings.of('action').median / 1000);
  return { result, seconds, effects: [whole(peakMegabytes(gateway)), latency(timings.of('look-up'))] };
}

/** What an unpaged list of all ports does to the gateway, and to its other clients. */
export async function longLists(subjects: readonly Subject[]): Promise<string> {
  const rows: string[][] = [];
  for (const subject of subjects) {
    const { cloud, plan } = subject.kept;
    rows.push([
      `None, among ${whole(plan.ports)} ports`,
      '',
      '',
      ...(await beside(subject, () => sleep(IDLE_MS))).effects,
    ]);
    for (const [order, query] of Object.entries(ORDERS)) {
      const url = `${cloud.service('api-gateway').url}/v2.0/ports${query}`;
      // The pieces are put together afterwards, since that would hold up this process's look-ups.
      const download = async () => Array.fromAsync<Uint8Array>((await fetch(url)).body ?? []);
      const { result, seconds, effects } = await beside(subject, download);
      const reply = Buffer.concat(result);
      const { length } = portsIn(reply.toString());
      rows.push([`${whole(length)} ports ${order}`, seconds, figure(reply.length / 2 ** 20), ...effects]);
    }
  }
  return table(['Unpaged list', 'Seconds', 'Reply, MB', "Gateway's peak, MB", 'Look-ups meanwhile, ms'], rows);
}
