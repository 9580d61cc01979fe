import type { Config } from '@deuteron/platform/runtime';
import { printable } from '../ask/text.js';
import { examine, type Finding } from '../takeover/findings.js';
import { printEntries } from '../takeover/plan.js';

/** The results of oslo.upgradecheck. */
const RESULTS = { ok: 0, note: 0, warning: 1, failure: 2 };

function printFindings(findings: readonly Finding[]): void {
  for (const { check, verdict, details, items = [] } of findings) {
    console.log(`${verdict.padEnd(8)} ${check.padEnd(14)} ${details}`);
    for (const item of items) console.log(`${''.padEnd(24)}- ${printable(item)}`);
  }
}

/** Resolves to the exit code. */
export async function check(config: Config, { json }: { json?: boolean }): Promise<number> {
  const findings = await examine(config);
  const ready = findings.every(({ verdict }) => verdict !== 'failure');
  if (json) {
    console.log(JSON.stringify({ ready, findings }, undefined, 2));
  } else {
    printEntries(findings.flatMap(({ plan }) => plan ?? []));
    printFindings(findings);
    console.log(ready ? 'Nothing stops a takeover.' : 'Deuteron cannot take over until the failures are fixed.');
  }
  return ready ? 0 : 1;
}

/** The same checks, with the JSON and the exit codes of oslo.upgradecheck. */
export async function upgradeCheck(config: Config, { json }: { json?: boolean }): Promise<number> {
  const findings = await examine(config);
  const checks = findings.map(({ check, verdict, details, items = [] }) => ({
    check,
    result: RESULTS[verdict],
    details: [details, ...items].join('\n'),
  }));
  if (json) console.log(JSON.stringify({ name: 'Upgrade Check Results', checks }));
  else printFindings(findings);
  return Math.max(...checks.map(({ result }) => result));
}
