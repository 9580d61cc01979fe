// Jest loads a test file's modules anew for each file. This module is loaded once in each worker, outside that sandbox,
// so it can keep a cloud from one file to the next, and the database and broker clients are compiled only once.
import type { Stage, StageOptions } from '../stage/stage.ts';

const resources = () => import('../stage/resources.ts');
const stages = () => import('../stage/stage.ts');

class Worker {
  #shared?: Promise<Stage>;
  /** The clouds that the current file has used. */
  readonly #stages = new Set<Stage>();
  readonly #leases: AsyncDisposable[] = [];

  async sharedStage(): Promise<Stage> {
    const stage = await (this.#shared ??= this.#start({}));
    this.#stages.add(stage);
    return stage;
  }

  async privateStage(options: StageOptions): Promise<Stage> {
    const stage = await this.#start(options);
    this.#stages.add(stage);
    this.#leases.push(stage);
    return stage;
  }

  /** Makes one of `resources.ts`'s things, which lasts until it is disposed of or the file ends. */
  async lease(kind: string, ...args: unknown[]) {
    const resource = await (await resources())[kind](...args);
    this.#leases.push(resource);
    return resource;
  }

  async build(): Promise<void> {
    await (await resources()).built();
  }

  beginTest(): void {
    for (const stage of this.#stages) {
      if (stage.stopped) this.#stages.delete(stage);
      else stage.logs.mark();
    }
  }

  logsOfTest(): string {
    return [...this.#stages].map((stage) => stage.logs.sinceMark()).join('\n');
  }

  async endFile(): Promise<void> {
    for (const lease of this.#leases.splice(0).reverse()) await lease[Symbol.asyncDispose]();
    this.#stages.clear();
    const shared = await this.#shared?.catch(() => undefined);
    if (await shared?.isFitForReuse()) await shared.disconnect();
    else await this.close();
  }

  async close(): Promise<void> {
    const shared = await this.#shared?.catch(() => undefined);
    this.#shared = undefined;
    await shared?.[Symbol.asyncDispose]();
  }

  async #start(options: StageOptions): Promise<Stage> {
    return (await stages()).Stage.start(options);
  }
}

export const worker = new Worker();
