import { drawTopology, readTopology } from '@deuteron/backends/ovn/diagnosis';
import type { Config } from '@deuteron/platform/runtime';
import { answer } from '../ask/answer.js';
import type { QuestionFlags } from '../ask/flags.js';
import { columns } from '../ask/text.js';

export function printTopology(config: () => Config, project: string | undefined, flags: QuestionFlags) {
  return answer(config, flags, {
    doing: 'Reading the project',
    ask: (cloud) => readTopology(cloud, project),
    isFaulty: ({ faults }) => faults.length > 0,
    tell: drawTopology,
    aside: ({ faults }) => columns(faults.map(({ kind, id, detail }) => [detail, `deuteron explain ${kind} ${id}`])),
  });
}
