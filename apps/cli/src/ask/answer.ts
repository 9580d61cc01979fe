import { Cloud, Unanswerable } from '@deuteron/backends/ovn/diagnosis';
import { isSelfExplanatory, silenceLogging, type Config } from '@deuteron/platform/runtime';
import { clearProgress, showProgress } from '../progress.js';
import { ExitCode, type QuestionFlags } from './flags.js';
import { columns, printable } from './text.js';

interface Question<Answer> {
  /** What the terminal shows meanwhile. */
  readonly doing: string;
  ask(cloud: Cloud): Promise<Answer>;
  isFaulty(answer: Answer): boolean;
  tell(answer: Answer): string;
  /** Lines for the operator, where what is told goes to a file. */
  aside?(answer: Answer): string[];
}

/** Resolves once a pipe has taken all of the text, which it does not have to do at once. */
const write = (stream: NodeJS.WriteStream, text: string) => new Promise((done) => stream.write(`${text}\n`, done));
const asJson = (value: unknown) => JSON.stringify(value, undefined, 2);

async function respond<Answer>(config: () => Config, { json, timeout }: QuestionFlags, question: Question<Answer>) {
  try {
    showProgress(question.doing);
    const reply = await question.ask(new Cloud(config(), timeout * 1000)).finally(clearProgress);
    await write(process.stdout, json ? asJson(reply) : question.tell(reply));
    for (const line of json ? [] : (question.aside?.(reply) ?? [])) await write(process.stderr, line);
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

/** Asks, prints and ends the process, without waiting for connections to servers that may be away. */
export async function answer<Answer>(
  config: () => Config,
  flags: QuestionFlags,
  question: Question<Answer>,
): Promise<never> {
  // The answer tells of each server that is away, so the clients' own complaints would only be noise.
  silenceLogging();
  // A reader such as `head` may leave early.
  process.stdout.on('error', () => undefined);
  process.exit(await respond(config, flags, question));
}
