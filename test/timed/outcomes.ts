// What a reply promises, by the table in docs/reliability.md.
import { appendFileSync } from 'node:fs';

export const REPLY_BOUND_MS = 10_000;
export const RECOVERY_BOUND_MS = 15_000;

/** `lost` is a connection that ended without a reply. */
export type Outcome = 'done' | 'refused' | 'stored' | 'unsure' | 'lost';

/** Throws for a reply that no outage excuses. */
export function outcomeOf({ status, headers, body, text }): Outcome {
  if (status < 300) return 'done';
  if (status !== 503 || !headers['retry-after']) throw new Error(`An outage does not explain ${status} ${text}`);
  const { message } = body.NeutronError;
  if (/is stored/.test(message)) return 'stored';
  return /may (or may not|still)/.test(message) ? 'unsure' : 'refused';
}

/** Sends one request, and says how it ended and how long that took. */
export async function timed(user, method: string, path: string, body?: object) {
  const sentAt = performance.now();
  const reply = await user.request(method, path, { body }).catch((error) => {
    if (!/^(fetch failed|terminated)$/.test(error.message)) throw error;
  });
  return { reply, sentAt, ms: performance.now() - sentAt };
}

/** Call it the moment the broken part is back. */
export async function expectWithin(boundMs: number, fault: string, recovery: () => Promise<unknown>): Promise<void> {
  const back = performance.now();
  await recovery();
  const recoveryMs = performance.now() - back;
  report(fault, { recoveredMs: recoveryMs });
  expect(recoveryMs).toBeLessThan(boundMs);
}

type Figures = Partial<Record<'requests' | 'failed' | 'slowestReplyMs' | 'recoveredMs' | 'announcedMs', number>>;

/** Adds a row of the table in docs/reliability.md to the file that DEUTERON_FAULT_REPORT names, if any. */
export function report(fault: string, { requests, failed, slowestReplyMs, recoveredMs, announcedMs }: Figures): void {
  const file = process.env.DEUTERON_FAULT_REPORT;
  const times = [slowestReplyMs, recoveredMs, announcedMs].map((ms) => ms && `${(ms / 1000).toFixed(1)} s`);
  if (file) appendFileSync(file, `| ${[fault, requests && `${failed} of ${requests}`, ...times].join(' | ')} |\n`);
}
