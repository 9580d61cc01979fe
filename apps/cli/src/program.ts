/**
 * Each command has a file in `commands/` and a line here. That file is loaded for every command, so it holds only flags
 * and help; anything heavy goes in `actions/` behind an `await import()`.
 */
import { packageVersion } from '@deuteron/platform/runtime';
import { Command } from 'commander';
import { addCheckCommand } from './commands/check.js';
import { addCompareCommand } from './commands/compare.js';
import { addDbCommands } from './commands/db.js';
import { addExplainCommands } from './commands/explain.js';
import { addHandbackCommand } from './commands/handback.js';
import { addOpenApiCommand } from './commands/openapi.js';
import { addOvnCommands } from './commands/ovn.js';
import { addProvisionCommands } from './commands/provision.js';
import { addServeCommand } from './commands/serve.js';
import { addSetAsideCommands } from './commands/set-aside.js';
import { addStatusCommand } from './commands/status.js';
import { addTopologyCommand } from './commands/topology.js';
import { addTraceCommand } from './commands/trace.js';
import { addTrialCommand } from './commands/trial.js';
import { addConfigFlags } from './config-flags.js';
import { examples } from './help.js';

export function createProgram(): Command {
  const program = new Command('deuteron')
    .description('A drop-in replacement for the OpenStack Neutron server (ML2/OVN) and VPNaaS.')
    .version(packageVersion())
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help to see the usage.')
    .addHelpText(
      'after',
      examples({
        'deuteron db upgrade --config-file neutron.conf': 'Prepare the database',
        'deuteron serve --config-file neutron.conf': 'Run the control services',
        'deuteron explain port web-1': 'Ask why a port is down',
      }),
    );
  addConfigFlags(program);
  addServeCommand(program);
  addStatusCommand(program);
  addExplainCommands(program);
  addTraceCommand(program);
  addTopologyCommand(program);
  addSetAsideCommands(program);
  addProvisionCommands(program);
  addDbCommands(program);
  addCheckCommand(program);
  addTrialCommand(program);
  addCompareCommand(program);
  addOvnCommands(program);
  addHandbackCommand(program);
  addOpenApiCommand(program);
  return program;
}
