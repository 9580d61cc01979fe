import { InvalidArgumentError, type Command } from 'commander';
import { listing } from '../help.js';

export const ExitCode = { well: 0, fault: 1, unanswerable: 2 } as const;

export interface QuestionFlags {
  json?: boolean;
  timeout: number;
}

export const PROJECT_FLAG = ['--project <project>', 'look only in the project of this name or id'] as const;

function seconds(text: string): number {
  if (!(Number(text) > 0 && Number(text) <= 3600))
    throw new InvalidArgumentError('It must be over 0, and 3600 at most.');
  return Number(text);
}

/** A mistake on the command line has an exit code of its own, so that no script takes it for a fault. */
export function exitAsQuestion(command: Command): Command {
  return command.exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? ExitCode.well : ExitCode.unanswerable));
}

/** A command that only reads. `fault` says what makes it fail. */
export function addQuestion(program: Command, name: string, fault: string): Command {
  return exitAsQuestion(program.command(name))
    .option('--json', 'print the answer as JSON')
    .option('--timeout <seconds>', 'how long to wait for OVN and RabbitMQ', seconds, 10)
    .addHelpText(
      'after',
      listing('Exit codes', { [ExitCode.fault]: fault, [ExitCode.unanswerable]: 'the question could not be answered' }),
    );
}
