import { drawTopology, readTopology } from '@deuteron/core/diagnosis';
import type { Config } from '@deuteron/platform/runtime';
import { answer } from '../ask/answer.js';
import { diagnosesOf } from '../ask/cloud.js';
import type { QuestionFlags } from '../ask/flags.js';
import { columns } from '../ask/text.js';

export function printTopology(config: () => Config, project: string | undefined, flags: QuestionFlags) {
  return answer(config, flags, {
    doing: 'Reading the project',
    ask: (cloud) => readTopology(cloud, diagnosesOf(cloud), project),
    isFaulty: ({ faults }) => faults.length > 0,
    format: drawTopology,
    notes: ({ faults }) => columns(faults.map(({ kind, id, detail }) => [detail, `deuteron explain ${kind} ${id}`])),
  });
}
