import { serviceOf, trace, type Trace, type TraceQuestion } from '@deuteron/backends/ovn/diagnosis';
import type { Config } from '@deuteron/platform/runtime';
import { answer } from '../ask/answer.js';
import { diagnosesOf, requireOvn } from '../ask/cloud.js';
import type { QuestionFlags } from '../ask/flags.js';
import { chainText } from '../ask/text.js';

export type TraceFlags = QuestionFlags & { project?: string; verbose?: boolean };

const end = (label: string, address: string) => (label === address ? address : `${label} (${address})`);

function format({ from, to, packet, links, passes }: Trace): string {
  const title = `From ${end(from, packet.source)} to ${end(to, packet.destination)}, ${serviceOf(packet)}`;
  const causes = new Set(links.flatMap(({ cause }) => cause ?? []));
  return chainText(title, links, passes ? 'It passes.' : `It does not pass (${[...causes].join(', ')}).`);
}

export function printTrace(config: () => Config, question: TraceQuestion, flags: TraceFlags) {
  return answer(config, flags, {
    doing: 'ovn-trace is reading Southbound',
    ask: (cloud) => trace(requireOvn(cloud, 'trace'), diagnosesOf(cloud), question),
    isFaulty: ({ passes }) => !passes,
    format: (result) => [...(flags.verbose ? result.ovn_trace : []), format(result)].join('\n'),
  });
}
