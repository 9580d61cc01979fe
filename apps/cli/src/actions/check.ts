import type { Config } from '@deuteron/platform/runtime';
import { examine, type Finding, VERDICTS } from '../takeover/findings.js';
import { printEntries } from '../takeover/plan.js';

function printFindings(findings: readonly Finding[]): void {
  for (const { check, verdict, details } of findings)
    console.log(`${verdict.padEnd(8)} ${check.padEnd(14)} ${details}`);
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
  const checks = findings.map(({ check, verdict, details }) => ({ check, result: VERDICTS.indexOf(verdict), details }));
  if (json) console.log(JSON.stringify({ name: 'Upgrade Check Results', checks }));
  else printFindings(findings);
  return Math.max(...checks.map(({ result }) => result));
}
