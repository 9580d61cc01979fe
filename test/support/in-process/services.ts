// Import `sources.ts` before this module.
import { AsyncLocalStorage } from 'node:async_hooks';
import { Pipeline } from '../../../libs/platform/database/src/pipeline.ts';
import { Broker } from '../../../libs/platform/messaging/src/broker.ts';
import { Dispatcher } from '../../../libs/platform/messaging/src/dispatcher.ts';
import { decodeFailure, encodeFailure } from '../../../libs/platform/messaging/src/failures.ts';
import { RpcClient, RpcServer } from '../../../libs/platform/messaging/src/index.ts';
import { configureLogging } from '../../../libs/platform/runtime/src/logging.ts';
import { Config, Health } from '../../../libs/platform/runtime/src/index.ts';
import { nestLogger, RuntimeModule } from '../../../libs/platform/runtime/src/service/nest.ts';
import { definitions } from './run-service.ts';

export { reloadAll } from '../../../libs/platform/runtime/src/reload.ts';

// No service in this process connects to a broker. `InProcessServices` carries their calls.
Broker.prototype.start = async () => undefined;
Object.defineProperty(Broker.prototype, 'available', { value: true });

/**
 * Resolves to the SQL statements that the services in this process sent during `work`.
 * With `direct`, only those that a `call` in it sent, and none of a relay or a periodic task.
 */
export async function statementsDuring(work: () => Promise<unknown>, { direct = false } = {}): Promise<string[]> {
  const inWork = new AsyncLocalStorage();
  const [statements, { send }] = [[], Pipeline.prototype];
  Pipeline.prototype.send = function (text) {
    if (!direct || inWork.getStore()) statements.push(text);
    return send.call(this, text);
  };
  await inWork.run(true, work).finally(() => (Pipeline.prototype.send = send));
  return statements;
}

const asJson = (value: unknown) => JSON.parse(JSON.stringify(value ?? null));

/** Answers to calls, by topic and method. */
export type Script = Record<string, Record<string, (args) => unknown>>;

/** Runs applications, as their `main.ts` defines them, in this process. Calls reach each other or a script; casts are dropped. */
export class InProcessServices {
  readonly #script: Script;
  readonly #apps = [];

  constructor(script: Script) {
    this.#script = script;
  }

  async start(name: string, files: string[]): Promise<void> {
    await import(`../../../apps/${name}/src/main.ts`);
    const { module, configure, create } = definitions.get(name);
    const loaded = Config.load({ files, env: {} });
    configureLogging(name, loaded);
    const config = configure?.(loaded) ?? loaded;
    const root = 'of' in module ? module.of(config) : module;
    const app = await create(RuntimeModule.of(config, new Health(), [root]), config, nestLogger);
    this.#apps.push(app);
    Object.assign(app.get(RpcClient), {
      assertAvailable: () => undefined,
      cast: async () => undefined,
      call: async (target, method, args, options) =>
        asJson(await this.#call(target, method, asJson(args ?? {}), options)),
    });
    await app.init();
  }

  async call(target: { topic: string; version: string }, method: string, args: object) {
    return asJson(await this.#call({ namespace: undefined, ...target }, method, asJson(args)));
  }

  async stop(): Promise<void> {
    await Promise.all(this.#apps.splice(0).map((app) => app.close()));
  }

  async #call({ topic, version = '1.0', namespace }, method: string, args: object, { context = {} } = {}) {
    const scripted = this.#script[topic]?.[method];
    if (scripted) return scripted(args);
    const handlers = this.#apps
      .flatMap((app) => [...app.get(RpcServer).getHandlers().values()])
      .map((handle) => ({ ...handle.extras, handle }))
      .filter(({ endpoint }) => endpoint.topic === topic);
    if (handlers.length === 0) throw new Error(`Nothing in this process answers ${method} on ${topic}`);
    try {
      return await new Dispatcher(topic, handlers).dispatch({
        method,
        args,
        version,
        namespace,
        context: asJson(context),
      });
    } catch (error) {
      throw decodeFailure(encodeFailure(error));
    }
  }
}
