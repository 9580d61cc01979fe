import { Unanswerable, type Cloud } from '@deuteron/core/diagnosis';
import { isSelfExplanatory, silenceLogging, type Config } from '@deuteron/platform/runtime';
import { clearProgress, showProgress } from '../progress.js';
import { openCloud } from './cloud.js';
import { ExitCode, type QuestionFlags } from './flags.js';
import { columns, printable } from './text.js';

interface Question<Answer> {
  /** What the terminal shows meanwhile. */
  readonly doing: string;
  ask(cloud: Cloud): Promise<Answer>;
  isFaulty(answer: Answer): boolean;
  format(answer: Answer): string;
  /** Lines for standard error, when standard output is meant for a file. */
  notes?(answer: Answer): string[];
}

/** Writes to a pipe are asynchronous, so this waits for the text to be taken before the process exits. */
const write = (stream: NodeJS.WriteStream, text: string) => new Promise((done) => stream.write(`${text}\n`, done));
const asJson = (value: unknown) => JSON.stringify(value, undefined, 2);

async function respond<Answer>(config: () => Config, { json, timeout }: QuestionFlags, question: Question<Answer>) {
  try {
    showProgress(question.doing);
    const reply = await question.ask(openCloud(config(), timeout * 1000)).finally(clearProgress);
    await write(process.stdout, json ? asJson(reply) : question.format(reply));
    for (const line of json ? [] : (question.notes?.(reply) ?? [])) await write(process.stderr, line);
    return question.isFaulty(reply) ? ExitCode.fault : ExitCode.well;
  } catch (error) {
    clearProgress();
    if (!(error instanceof Unanswerable) && !isSelfExplanatory(error)) throw error;
    const matches = error instanceof Unanswerable ? error.matches : [];
    const rows = matches.map(({ id, name, network, project_id }) => [
      id ?? '',
      name ?? '',
      network ? `on network ${network}` : '',
      project_id ? `project ${project_id}` : '',
    ]);
    if (json) await write(process.stdout, asJson({ error: error.message, matches }));
    else await write(process.stderr, [`deuteron: ${printable(error.message)}`, ...columns(rows)].join('\n'));
    return ExitCode.unanswerable;
  }
}

/** Asks, prints and ends the process, without waiting for connections to servers that may be unavailable. */
export async function answer<Answer>(
  config: () => Config,
  flags: QuestionFlags,
  question: Question<Answer>,
): Promise<never> {
  // The answer names each unavailable server, so the clients' own log lines would only be noise.
  silenceLogging();
  // A reader such as `head` may close the pipe early.
  process.stdout.on('error', () => undefined);
  process.exit(await respond(config, flags, question));
}
