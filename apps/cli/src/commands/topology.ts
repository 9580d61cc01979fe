import type { Command } from 'commander';
import { addQuestion, type QuestionFlags } from '../ask/flags.js';
import { loadConfig } from '../config-flags.js';
import { examples } from '../help.js';

export function addTopologyCommand(program: Command): void {
  const command = addQuestion(program, 'topology', 'a port, a router or a tunnel is at fault; the picture is complete')
    .summary("draw a project's networks, routers, ports and tunnels")
    .description("Print a project's networks, routers, ports and tunnels as SVG, with what is at fault in red.")
    .argument('[project]', 'its name or id; not needed if there is only one')
    .addHelpText(
      'after',
      examples({
        'deuteron topology shop > shop.svg': 'A picture for a browser',
        'deuteron topology shop --json | jq .faults': 'Only what is wrong in the project',
      }),
    )
    .action(async (project: string | undefined, flags: QuestionFlags) => {
      const { printTopology } = await import('../actions/topology.js');
      await printTopology(() => loadConfig(command), project, flags);
    });
}
