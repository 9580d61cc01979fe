// What tests import as `@deuteron/testing`. docs/testing.md shows how to use it.
import type { SchemaName } from '../../tools/cloud/ovn.ts';
import type { CloudOptions } from './fixtures/cloud-fixture.ts';
import type * as resources from './fixtures/resources.ts';
import { matchers } from './matchers.ts';
import type { worker as Worker } from './run/worker.ts';
import type { ApiOptions } from './fixtures/api-fixture.ts';
import { TestApi } from './test-api.ts';
import { TestCloud } from './test-cloud.ts';

export { Daemon, execute, run, startAll } from '../../tools/cloud/daemon.ts';
export { toIni } from '../../tools/cloud/settings.ts';
export { eventually, freePort } from '../../tools/cloud/wait.ts';
export { DEUTERON, ROOT } from '../../tools/cloud/workspace.ts';
export { ApiError, Client } from './api.ts';
export { openApiDocument } from './openapi.ts';
export { OvnReader } from './ovn-reader.ts';
export { describeWithPackets, Fabric } from './packets/fabric.ts';
export { Keystone } from './stand-ins/keystone.ts';
export { Nova } from './stand-ins/nova.ts';
export { Placement } from './stand-ins/placement.ts';
export { StandIn } from './stand-ins/stand-in.ts';
export type { User } from './user.ts';
export type { TestSystem } from './test-system.ts';
export type { TestApi, TestCloud };

const worker: typeof Worker = globalThis.deuteronWorker();
const clouds: TestCloud[] = [];
/** Found while a cloud was disposed of. Thrown from there, they would hide the test's own failure. */
const findings: unknown[] = [];

expect.extend(matchers);

afterEach(async () => {
  for (const cloud of clouds) await cloud.verify().catch((error) => findings.push(error));
  const [finding] = findings.splice(0);
  if (finding) throw finding;
});

/** The gateway in this process, on a database that this worker's test files use in turn. */
export const sharedApi = async ({ classic = false } = {}) => new TestApi(await worker.sharedApi(classic));

/** The same with a database and a configuration of its own. It lasts until the file ends. */
export const startApi = async (options: ApiOptions = {}) => new TestApi(await worker.privateApi(options));

/** The cloud that this worker's test files use in turn. Each user has a new project, so tests do not meet. */
export async function sharedCloud(): Promise<TestCloud> {
  const cloud = new TestCloud(await worker.sharedCloud());
  clouds.push(cloud);
  return cloud;
}

/** A cloud to configure or break. It stops at the end of its `await using` block, or else of the file. */
export async function startCloud(options: CloudOptions = {}): Promise<TestCloud & AsyncDisposable> {
  const cloud = new TestCloud(await worker.privateCloud(options));
  clouds.push(cloud);
  return Object.assign(cloud, {
    async [Symbol.asyncDispose]() {
      await cloud.verify().catch((error) => findings.push(error));
      await cloud.stop();
    },
  });
}

// Single parts, for the tests of a library. They too last until they are disposed of or the file ends.

export const freshFolder: typeof resources.folder = (files) => worker.lease('folder', files);

/** It has no tables. */
export const freshDatabase: typeof resources.database = (options) => worker.lease('database', options);

export const freshVhost: typeof resources.vhost = (options) => worker.lease('vhost', options);

export const startOvsdb: typeof resources.ovsdb = (schema: SchemaName, options) =>
  worker.lease('ovsdb', schema, options);

/** Brings `dist/` up to date, once in a run, for a test that runs the `deuteron` command without a cloud. */
export const built = (): Promise<void> => worker.build();
