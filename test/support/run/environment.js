import { TestEnvironment } from 'jest-environment-node';
import { worker } from './worker.ts';

/** Lets a test file reach its worker from inside Jest's sandbox, and adds the services' logs to a failure. */
export default class extends TestEnvironment {
  async setup() {
    await super.setup();
    this.global.deuteronWorker = () => worker;
  }

  async handleTestEvent({ name, test }) {
    if (name === 'test_start') worker.beginTest();
    if (name !== 'test_done' || test.errors.length === 0) return;
    const logs = await worker.reportOfFailure();
    if (logs) test.errors.push(Object.assign(new Error(logs), { stack: logs }));
  }

  async teardown() {
    await worker.endFile();
    await super.teardown();
  }
}
