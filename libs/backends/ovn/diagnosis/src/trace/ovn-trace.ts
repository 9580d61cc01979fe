/** Runs ovn-trace, which simulates a packet on Southbound's logical flows, and reads its detailed output. */
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Unanswerable } from '@deuteron/core/diagnosis';
import { OvnConnectionOptions } from '@deuteron/ovn-schema';
import type { OvnCloud } from '../ovn-cloud.js';
import { microflowOf, type Frame } from './packet.js';

/** One logical flow that matched. */
export interface Stage {
  readonly type: 'stage';
  readonly name: string;
  readonly match: string;
  readonly priority: number;
  readonly actions: string[];
}

export type Event =
  | Stage
  | { readonly type: 'ingress' | 'egress' | 'output'; readonly port: string }
  /** OVN makes a packet of its own, such as `arp` or `tcp_reset`. What follows is about that one. */
  | { readonly type: 'reaction'; readonly kind: string }
  /** A copy goes to each of several ports. Each branch opens with its `egress`. */
  | { readonly type: 'flood'; readonly branches: Event[][] };

/** It loads all of Southbound first. */
const LONGEST_RUN_MS = 300_000;
/** Each pass through connection tracking takes one state, and assumes an established connection by default. */
const NEW_CONNECTION = Array<string>(64).fill('--ct=new');

const STAGE = /^\d+\. (\w+)(?: \([^)]*\))?: (?:(.*), priority (\d+), uuid \w+|no match.*)$/;
const PORT = /^(ingress)\(.*inport="([^"]*)"\)$|^(egress)\(.*outport="([^"]*)"\)$|^\/\* (output) to "([^"]*)"/;
const REACTION = /^(arp|nd_ns|icmp[46](_error)?|tcp_reset|reject)$/;

function parse(lines: readonly string[]): Event[] {
  const events: Event[] = [];
  for (const [index, line] of lines.entries()) {
    const [, name, match = '', priority = 0] = STAGE.exec(line) ?? [];
    const [type, port] = PORT.exec(line)?.slice(1).filter(Boolean) ?? [];
    if (name) events.push({ type: 'stage', name, match, priority: Number(priority), actions: [] });
    else if (port) events.push({ type: type as 'ingress' | 'egress' | 'output', port });
    else if (REACTION.test(line)) return [...events, { type: 'reaction', kind: line }];
    else if (line.startsWith('multicast(')) return [...events, flood(lines.slice(index + 1))];
    else if (line.endsWith(';')) events.findLast((event) => event.type === 'stage')?.actions.push(line);
  }
  return events;
}

function flood(lines: readonly string[]): Event {
  const starts = lines.flatMap((line, index) => (line.startsWith('egress(') ? index : []));
  return { type: 'flood', branches: starts.map((start, index) => parse(lines.slice(start, starts[index + 1]))) };
}

function connectionFlags({ config, ovn }: OvnCloud): string[] {
  const endpoint = ovn.southbound.client.endpoint ?? '';
  const { ovn_sb_private_key, ovn_sb_certificate, ovn_sb_ca_cert } = config.get(OvnConnectionOptions);
  const tls = [
    `--private-key=${ovn_sb_private_key}`,
    `--certificate=${ovn_sb_certificate}`,
    `--ca-cert=${ovn_sb_ca_cert}`,
  ];
  return [`--db=${endpoint}`, '--no-leader-only', ...(endpoint.startsWith('ssl:') ? tls : [])];
}

function failureOf({ code, stderr, killed }: { code?: unknown; stderr?: string; killed?: boolean }): Unanswerable {
  if (code === 'ENOENT')
    return new Unanswerable("ovn-trace is not on the PATH. Install OVN's utilities: in Debian, ovn-common.");
  return new Unanswerable(
    `ovn-trace failed: ${killed ? `no result in ${LONGEST_RUN_MS / 1000} s` : stderr?.trim() || String(code)}`,
  );
}

export async function runOvnTrace(cloud: OvnCloud, frame: Frame): Promise<{ events: Event[]; output: string }> {
  await cloud.ovn.southbound.whenReady();
  const flags = [...connectionFlags(cloud), '--no-friendly-names', ...NEW_CONNECTION];
  const { stdout, stderr } = await promisify(execFile)('ovn-trace', [...flags, microflowOf(frame)], {
    timeout: LONGEST_RUN_MS,
    maxBuffer: Infinity,
  }).catch((error: unknown) => Promise.reject(failureOf(error as object)));
  // ovn-trace skips the flows that it cannot parse, so its result would be wrong. But ovn-controller too skips one that
  // names an empty port group, such as that of a private VLAN without isolated ports.
  if (/parsing (expression|actions) failed(?!.*expecting port group name)/.test(stderr))
    throw new Unanswerable("ovn-trace cannot read all of Southbound's flows. Install the one of ovn-northd's release.");
  const events = parse(stdout.split('\n').map((line) => line.trim()));
  if (events.length === 0) throw new Unanswerable(`ovn-trace refused the packet: ${stdout.trim() || stderr.trim()}`);
  return { events, output: stdout };
}
