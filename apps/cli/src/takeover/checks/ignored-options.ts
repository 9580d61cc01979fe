import { declaredOptions, type Config } from '@deuteron/platform/runtime';
import leven from 'leven';
import { listing, type Outcome } from './outcome.js';

const TURNED_OFF = /^(false|no|off|0|)$/i;

/** Neutron's options whose absence an operator would notice. Those that only tune its own processes are left out. */
const CONSEQUENCES: readonly (readonly [option: RegExp, consequence: string])[] = [
  [/^\[DEFAULT\] (api|rpc|rpc_state_report)_workers$/, 'each service is one process; run more copies to scale'],
  [/^\[DEFAULT\] (use_syslog|use_journal|log_config_append)$/, 'logs go to standard error or log_file only'],
  [/^\[DEFAULT\] (logging_\w+_format_string|log_date_format)$/, 'logs are JSON lines'],
  [/^\[DEFAULT\] default_log_levels$/, 'debug sets the one level of all logs'],
  [/^\[DEFAULT\] send_events_interval$/, "Nova's events are sent at once"],
  [/^\[database\] slave_connection$/, 'all reads go to connection'],
  [/^\[keystone_authtoken\] memcached_servers$/, 'each gateway caches tokens in its own memory'],
  [/^\[keystone_authtoken\] delay_auth_decision$/, 'a request without a valid token gets 401'],
  [/^\[ovn\] ovn_l3_scheduler$/, 'gateways always go to the least loaded chassis'],
  [/^\[ovn\] neutron_sync_mode$/, 'Northbound is always compared, and repaired once the plan is accepted'],
  [/^\[ovn\] ovsdb_probe_interval$/, 'use [deuteron] ovsdb_silence_timeout'],
  [/^\[profiler\] enabled$/, 'there is no OSprofiler'],
];

const lettersOf = (name: string) => Array.from(name).sort().join('');

/** Many of Neutron's own names differ in two letters, as quota_pool and quota_port do, so short names must be closer. */
function resembles(given: string, known: string): boolean {
  const slips = leven(given, known);
  return slips <= (given.length < 16 ? 1 : 2) || (slips === 2 && lettersOf(given) === lettersOf(known));
}

/** The declared option that an unknown one may stand for: a like name in its section, or its name in a like section. */
function intendedFor(section: string, name: string): string | undefined {
  const declared = declaredOptions().flatMap(({ names }) => names);
  const [alike] = declared
    .filter((option) => option.section === section && resembles(name, option.name))
    .sort((a, b) => leven(name, a.name) - leven(name, b.name));
  const namesakes = declared.filter((option) => option.name === name);
  // Names such as "driver" and "cafile" recur in sections that we do not read.
  const isDistinctive = name.includes('_') && new Set(namesakes.map((option) => option.section)).size === 1;
  const intended = alike ?? namesakes.find((option) => isDistinctive || resembles(section, option.section));
  return intended && `[${intended.section}] ${intended.name}`;
}

export function checkIgnoredOptions(config: Config): Outcome {
  const remarks = config.unknownSettings().flatMap(({ section, name, text, origin }) => {
    const label = `[${section}] ${name}`;
    const consequence = CONSEQUENCES.find(([option]) => option.test(label))?.[1];
    if (consequence !== undefined)
      return TURNED_OFF.test(text) ? [] : { misspelt: false, line: `${origin}: ${label}: ${consequence}` };
    const intended = intendedFor(section, name);
    return intended === undefined ? [] : { misspelt: true, line: `${origin}: ${label}: did you mean ${intended}?` };
  });
  return listing(
    remarks.some(({ misspelt }) => misspelt) ? 'warning' : 'note',
    remarks.map(({ line }) => line),
    'These will be ignored.',
    'None that matters will be ignored.',
  );
}
