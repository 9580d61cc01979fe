import { explain, type Explanation, type Kind } from '@deuteron/core/diagnosis';
import { whyNovaIsNotTold } from '@deuteron/integrations/nova';
import type { Config } from '@deuteron/platform/runtime';
import { answer } from '../ask/answer.js';
import { diagnosesOf } from '../ask/cloud.js';
import type { QuestionFlags } from '../ask/flags.js';
import { chainText } from '../ask/text.js';

export type ExplainFlags = QuestionFlags & { project?: string };

const TITLES = { port: 'Port', router: 'Router', floatingip: 'Floating IP', vpn: 'VPN' };

function format({ kind, id, name, status, links, fault }: Explanation): string {
  const title = `${TITLES[kind]} ${name ? `${name} (${id})` : id} is ${status ?? 'without a status'}`;
  return chainText(title, links, fault ? `Broken at ${fault.link} (${fault.cause ?? ''}).` : 'Every link holds.');
}

export function printExplanation(config: () => Config, kind: Kind, object: string, flags: ExplainFlags) {
  return answer(config, flags, {
    doing: 'Following the links',
    ask: (cloud) =>
      explain(cloud, diagnosesOf(cloud), {
        kind,
        text: object,
        project: flags.project,
        whyNovaIsNotTold: () => whyNovaIsNotTold(cloud.config),
      }),
    isFaulty: ({ fault }) => fault !== null,
    format,
  });
}
