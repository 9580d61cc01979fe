import type { TestCloud } from '@deuteron/testing';
import { problems } from '../../../../tools/bench/report.ts';
import { runBenchmark } from '../../../../tools/bench/session.ts';
import { rpcAgent } from '../../../support/stand-ins/rpc-agent.ts';

export function benchmarkScenarios(cloud: TestCloud) {
  const only = ['create-parallel', 'sync-routers', 'bulk-pull', 'active-networks'];
  const sizes = { count: 2, clients: 2, routers: 2, seconds: 60, fillSeconds: 60 };
  const run = (more = {}) =>
    runBenchmark(
      { url: cloud.url, configFile: cloud.configFile, only, ...sizes, ...more },
      new AbortController().signal,
    );
  const routers = () => cloud.sql("SELECT id FROM routers WHERE name LIKE 'deuteron-bench%' ORDER BY id");

  let environment;
  beforeAll(() => {
    const account = Object.entries(cloud.keystone.account('bench'));
    const variables = Object.fromEntries(account.map(([name, value]) => [`OS_${name.toUpperCase()}`, value]));
    environment = process.env;
    process.env = { ...environment, ...variables };
  });
  afterAll(() => (process.env = environment));

  it("times the agents' calls on what an earlier run has kept, and then removes it", async () => {
    expect(problems(await run({ keepRouters: true, only: ['sync-routers'] }))).toEqual([]);
    expect(await routers()).toHaveLength(2);

    const report = await run({ fillSeconds: 0 });

    expect(problems(report)).toEqual([]);
    expect(report.results).toMatchObject(only.map((name) => ({ name, figures: { samples: 2 } })));
    expect(await routers()).toEqual([]);
    expect(await cloud.sql("SELECT id FROM networks WHERE name LIKE 'deuteron-bench%'")).toEqual([]);
    expect(await cloud.sql("SELECT id FROM agents WHERE host = 'deuteron-bench'")).toEqual([]);
  });

  it('refuses a cloud where a real agent could get its routers', async () => {
    await using agent = await rpcAgent(cloud, 'l3', 'real1');

    await expect(run()).rejects.toThrow(`the L3 agent on ${agent.host} is alive`);
  });
}
