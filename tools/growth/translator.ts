import { setTimeout as sleep } from 'node:timers/promises';
import { startAll } from '../cloud/daemon.ts';
import type { KeptCloud } from './kept-cloud.js';
import { figure, sideBySide } from './markdown.js';
import { cpuMs } from './processes.js';
import type { Subject } from './subject.js';
import { Timings } from './timings.js';

const POLL_MS = 1000;
const WARM_UP_MS = 2000;
const BASELINE_MS = 15_000;

export interface Start {
  readySeconds: number;
  /** Of the start and the comparison of all keys that follows it. */
  cpuSeconds: number;
}

/** Starts the services, the translator last and alone, and waits for the end of its first comparison. */
export async function startServices({ cloud }: KeptCloud, stop: AbortSignal): Promise<Start> {
  const translator = cloud.service('ovn-translator');
  await startAll(cloud.services.filter((service) => service !== translator));
  const began = performance.now();
  await translator.start();
  const readySeconds = (performance.now() - began) / 1000;
  const compared = () => translator.metric('deuteron_translator_keys_total', { cause: 'sweep' });
  for (let before = 0, now = 0; now === 0 || now > before; [before, now] = [now, await compared()]) {
    await sleep(POLL_MS, null, { signal: stop });
  }
  return { readySeconds, cpuSeconds: cpuMs(translator) / 1000 };
}

/** One client works without a pause: before and all through a comparison that `maintenance` leads. */
export async function requestsDuringComparison(subject: Subject, stop: AbortSignal): Promise<string> {
  const { cloud } = subject.kept;
  const maintenance = cloud.service('maintenance');
  const compareEvery = async (seconds: number | undefined) => {
    await cloud.configure({ deuteron: { full_repair_interval: seconds } });
    await maintenance.restart();
  };
  const workUntil = async (end: Promise<unknown>, timings: Timings) => {
    const ended = new AbortController();
    const work = async () => {
      while (!ended.signal.aborted) {
        const { id } = await timings.time('Create a port', () => subject.createPort(subject.own));
        await timings.time('Ports by `device_id`', subject.findByDevice);
        await timings.time('Delete a port', () => subject.member.delete('ports', id));
      }
    };
    await Promise.all([work(), end.finally(() => ended.abort())]);
  };
  const completion = async () => {
    while ((await maintenance.metric('deuteron_sweep_last_success_timestamp_seconds', { scope: 'all' })) === 0) {
      await sleep(POLL_MS, null, { signal: stop });
    }
  };

  const [without, during] = [new Timings(), new Timings()];
  await workUntil(sleep(WARM_UP_MS, null, { signal: stop }), new Timings());
  await workUntil(sleep(BASELINE_MS, null, { signal: stop }), without);
  await compareEvery(0.1);
  const began = performance.now();
  await workUntil(completion(), during);
  const seconds = (performance.now() - began) / 1000;
  await compareEvery(undefined);
  return sideBySide(['No comparison', `During one, of ${figure(seconds)} s`], without, during, 'p99');
}
