import 'reflect-metadata';
import { writeFileSync } from 'node:fs';
import { ENDPOINT } from '@deuteron/platform/ovsdb';
import { messageOf, silenceLogging } from '@deuteron/platform/runtime';
import { Command, InvalidArgumentError, Option } from 'commander';
import { chart } from './chart.js';
import { comparison, medianOf, speedups } from './comparison.js';
import { isSound, readReport, summary } from './report.js';
import { runBenchmark } from './session.js';
import type { Settings } from './settings.js';
import { WORKLOADS } from './workloads.js';

function wholeNumber(most: number) {
  return (text: string): number => {
    if (!/^[1-9]\d*$/.test(text) || Number(text) > most) throw new InvalidArgumentError(`Expected 1 to ${most}.`);
    return Number(text);
  };
}

function httpUrl(text: string): string {
  if (!/^https?:\/\//.test(text) || !URL.canParse(text)) throw new InvalidArgumentError('Expected an http(s) URL.');
  return text;
}

function endpoint(text: string): string {
  if (!ENDPOINT.test(text) || text.startsWith('ssl:'))
    throw new InvalidArgumentError('Expected tcp:HOST:PORT or unix:PATH.');
  return text;
}

async function run({ json, ...settings }: Settings & { json?: string | true }): Promise<void> {
  const interruption = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interruption.abort(new Error('interrupted')));
  const report = await runBenchmark(settings, interruption.signal);
  const document = JSON.stringify(report, null, 2);
  console.log(json === true ? document : summary(report));
  if (typeof json === 'string') writeFileSync(json, `${document}\n`);
  if (interruption.signal.aborted || !isSound(report)) process.exitCode = 1;
}

const names = WORKLOADS.map(({ name }) => name);
const program = new Command('npm run bench --');

const runCommand = program
  .command('run', { isDefault: true })
  .description('Time a Neutron API. Signs in by the OS_* variables, or not at all when OS_AUTH_URL is unset.')
  .requiredOption('--url <url>', 'the API, such as http://127.0.0.1:9696', httpUrl)
  .addOption(new Option('--only <workloads...>', 'run only these').choices(names))
  .addOption(new Option('--skip <workloads...>', 'leave these out').choices(names))
  .option('--seconds <n>', 'start no operation of a workload after this long', wholeNumber(3600), 15)
  .option('--count <n>', "most operations in a workload, instead of each one's own bound", wholeNumber(50_000))
  .option('--clients <n>', 'clients in the concurrent workloads', wholeNumber(256), 16)
  .option('--bulk-size <n>', 'ports in one bulk call', wholeNumber(1000), 100)
  .option('--list-size <n>', 'ports that the two reading workloads find', wholeNumber(50_000), 1000)
  .option('--fill-seconds <n>', 'most time for creating those ports, or the routers', wholeNumber(36_000), 360)
  .option('--keep-list', 'leave those ports for the next run, which finds them')
  .option('--config-file <file>', "a neutron.conf, on whose RabbitMQ to stand in for one host's agents (without OVN)")
  .option(
    '--routers <n>',
    "routers that the agents' calls find, each with a network of 10 ports",
    wholeNumber(1000),
    200,
  )
  .option('--keep-routers', 'leave those and the agents for the next run, which finds them')
  .option('--raise-quotas', "raise the project's quotas for the run, and put them back")
  .option('--host <name>', 'the host to bind ports to (default: one with a live OVN controller)')
  .option('--external-network <id>', 'for gateways and floating IPs (default: the first with a subnet)')
  .option('--northbound <endpoint>', 'check that each acknowledged write is in this OVN database', endpoint)
  .option('--vswitch <endpoint>', 'for "event": the Open vSwitch database of a simulated chassis', endpoint)
  .option('--nova-events <file>', 'for "event": JSON Lines of {at, name, tag}, from a stand-in for Nova')
  .addOption(
    new Option('--pid <pids...>', 'report the memory (PSS) of these processes and their descendants').argParser(
      (text, earlier: number[] | undefined) => [...(earlier ?? []), wholeNumber(2 ** 22)(text)],
    ),
  )
  .option('--json [file]', 'write the results as JSON to a file, or instead of the table')
  .action(run);

program
  .command('compare <baseline.json> <candidate.json> [more-pairs...]')
  .description(
    'Show how many times better the second run is than the first. Of several pairs, each side has its median.',
  )
  .option('--svg <file>', 'also draw that as a chart')
  .action((baseline: string, candidate: string, more: string[], { svg }: { svg?: string }) => {
    if (more.length % 2 === 1) throw new Error('Name the files in pairs, each a baseline and then a candidate.');
    const runs = [baseline, candidate, ...more].map(readReport);
    const side = (position: number) => medianOf(runs.filter((_, index) => index % 2 === position));
    const reports = [side(0), side(1)] as const;
    console.log(comparison(...reports));
    if (svg) writeFileSync(svg, chart(speedups(...reports)));
  });

const EXAMPLES = `Examples:
  # Time an API, and keep the results
  npm run bench -- --url http://127.0.0.1:9696 --json after.json

  # Hold them against an earlier run
  npm run bench -- compare before.json after.json`;

program.addHelpText('after', `\n${runCommand.helpInformation()}\n${EXAMPLES}`);

silenceLogging();
await program.parseAsync().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
