// Jest loads a test file's modules anew for each file. This module is loaded once in each worker, outside that sandbox,
// so it can keep a cloud from one file to the next, and the database and broker clients are compiled only once.
import type { ApiFixture, ApiOptions } from '../fixtures/api-fixture.ts';
import type { CloudFixture, CloudOptions } from '../fixtures/cloud-fixture.ts';

const resources = () => import('../fixtures/resources.ts');
const fixtures = () => import('../fixtures/cloud-fixture.ts');
const apis = () => import('../fixtures/api-fixture.ts');

class Worker {
  readonly #sharedApis = new Map<boolean, Promise<ApiFixture>>();
  #shared?: Promise<CloudFixture>;
  /** The clouds that the current file has used. */
  readonly #fixtures = new Set<CloudFixture | ApiFixture>();
  readonly #failureHooks: (() => Promise<string>)[] = [];
  readonly #leases: AsyncDisposable[] = [];

  async sharedCloud(): Promise<CloudFixture> {
    const fixture = await (this.#shared ??= this.#start({}));
    this.#fixtures.add(fixture);
    return fixture;
  }

  async privateCloud(options: CloudOptions): Promise<CloudFixture> {
    const fixture = await this.#start(options);
    this.#fixtures.add(fixture);
    this.#leases.push(fixture);
    return fixture;
  }

  async sharedApi(classic: boolean): Promise<ApiFixture> {
    const api = this.#sharedApis.get(classic) ?? apis().then(({ ApiFixture }) => ApiFixture.create({ classic }));
    this.#sharedApis.set(classic, api);
    return this.#open(await api);
  }

  async privateApi(options: ApiOptions): Promise<ApiFixture> {
    const api = await (await apis()).ApiFixture.create(options);
    this.#leases.push(api);
    return this.#open(api);
  }

  /** Here, the validators of the OpenAPI document are compiled once for all files. */
  async checkConformance(method: string, pathname: string, status: number, body: unknown): Promise<void> {
    (await import('../conformance.ts')).checkConformance(method, pathname, status, body);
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
    for (const fixture of this.#fixtures) {
      if (fixture.stopped) this.#fixtures.delete(fixture);
      else fixture.logs.mark();
    }
  }

  /** Until the file ends, `describe` is called after each failed test, and its text joins the report. */
  onFailure(describe: () => Promise<string>): void {
    this.#failureHooks.push(describe);
  }

  async reportOfFailure(): Promise<string> {
    const logs = [...this.#fixtures].map((fixture) => fixture.logs.sinceMark());
    return [...logs, ...(await Promise.all(this.#failureHooks.map((describe) => describe().catch(String))))].join('\n');
  }

  async endFile(): Promise<void> {
    for (const lease of this.#leases.splice(0).reverse()) await lease[Symbol.asyncDispose]();
    this.#fixtures.clear();
    this.#failureHooks.length = 0;
    for (const api of this.#sharedApis.values()) await (await api.catch(() => undefined))?.close();
    const shared = await this.#shared?.catch(() => undefined);
    if (await shared?.isFitForReuse()) await shared.disconnect();
    else await this.#stopSharedCloud();
  }

  async close(): Promise<void> {
    await this.#stopSharedCloud();
    for (const api of this.#sharedApis.values()) await (await api.catch(() => undefined))?.[Symbol.asyncDispose]();
  }

  async #open(api: ApiFixture): Promise<ApiFixture> {
    this.#fixtures.add(api);
    await api.open();
    return api;
  }

  async #stopSharedCloud(): Promise<void> {
    const shared = await this.#shared?.catch(() => undefined);
    this.#shared = undefined;
    await shared?.[Symbol.asyncDispose]();
  }

  async #start(options: CloudOptions): Promise<CloudFixture> {
    return (await fixtures()).CloudFixture.start(options);
  }
}

export const worker = new Worker();
