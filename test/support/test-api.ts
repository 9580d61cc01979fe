import type { Settings } from '../../tools/cloud/settings.ts';
import type { ApiFixture } from './fixtures/api-fixture.ts';
import { TestSystem } from './test-system.ts';

/** The gateway in this process, as a test sees it. */
export class TestApi extends TestSystem {
  readonly #fixture: ApiFixture;

  constructor(fixture: ApiFixture) {
    super(fixture);
    this.#fixture = fixture;
  }

  get url(): string {
    return this.#fixture.url;
  }

  /** Holds neutron.conf. */
  get folder(): string {
    return this.#fixture.folder;
  }

  /** Starts another gateway on the same database, with options of its own, for `user.via(gateway)`. */
  addGateway(config?: Settings): Promise<{ url: string }> {
    return this.#fixture.addGateway(config);
  }

  /** Calls a method that a service in this process serves, as an agent would. */
  call(topic: string, method: string, args: object = {}, { version = '1.0' } = {}) {
    return this.#fixture.call(topic, method, args, version);
  }

  statementsDuring(work: () => Promise<unknown>, options?: { direct: boolean }): Promise<string[]> {
    return this.#fixture.statementsDuring(work, options);
  }

  /** Has the translator refuse every change during `work`, each time after `meanwhile`. */
  async whileOvnRefuses<T>(work: () => Promise<T>, meanwhile?: () => Promise<unknown>): Promise<T> {
    const { translator } = this.#fixture;
    const { sync } = translator;
    translator.sync = async (request) => {
      await meanwhile?.();
      return { ...(await sync(request)), failed: [{ key: request.keys[0], reason: 'refused' }] };
    };
    return work().finally(() => (translator.sync = sync));
  }

  /** Stops the services of an API from `startApi`, and keeps its database. */
  stopServices(): Promise<void> {
    return this.#fixture.close();
  }

  /** Does what SIGHUP does. */
  reload(): Promise<void> {
    return this.#fixture.reload();
  }

  log(): string {
    return this.#fixture.output.log();
  }
}
