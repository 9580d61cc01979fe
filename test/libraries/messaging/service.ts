import 'reflect-metadata';
import { setTimeout as sleep } from 'node:timers/promises';
import { createRpcService, MessagingModule, Notifier, RemoteFailure, RpcClient } from '@deuteron/platform/messaging';
import { RpcContext, RpcController, RpcMethod, RpcServer } from '@deuteron/platform/messaging';
import { Config, configureLogging, currentRequestId, Health, nestLogger } from '@deuteron/platform/runtime';
import { RuntimeModule, Unavailable } from '@deuteron/platform/runtime';
import { toIni } from '@deuteron/testing';
import { Module } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { IsString } from 'class-validator';

export const GREETER = { topic: 'greeter', version: '1.3' };
export const LEADER = { topic: 'leader' };

class Greeting {
  @IsString() name: string;
}

@RpcController({ ...GREETER, addressable: true, fanout: true })
class Greeter {
  readonly notes: unknown[] = [];

  @RpcMethod(GREETER, 'greet')
  greet(@Payload() { name }: Greeting, @Ctx() { caller }: RpcContext) {
    return { greeting: `Hello, ${name}`, caller, requestId: currentRequestId() };
  }

  @RpcMethod(GREETER, 'note')
  note(@Payload() args: object) {
    this.notes.push(args);
  }

  @RpcMethod(GREETER, 'dawdle')
  dawdle(@Payload('ms') ms: number) {
    return sleep(ms, 'done');
  }

  @RpcMethod(GREETER, 'refuse')
  refuse() {
    throw new RemoteFailure('ValueError', 'no such colour', { module: 'builtins', args: ['no such colour'] });
  }

  @RpcMethod(GREETER, 'crash')
  crash() {
    throw new RangeError('a bug');
  }

  @RpcMethod(GREETER, 'needOvn')
  needOvn() {
    throw new Unavailable('OVN_Northbound', 'connection refused');
  }
}

const FORMAL_GREETER = { topic: GREETER.topic, namespace: 'formal', version: '2.0' };

@RpcController(FORMAL_GREETER)
class FormalGreeter {
  @RpcMethod(FORMAL_GREETER, 'greet')
  greet(@Payload() { name }: Greeting) {
    return `Good day, ${name}`;
  }
}

@RpcController({ ...LEADER, standby: true, idempotent: true })
class Leader {
  onWork: () => unknown = () => 'done';

  @RpcMethod(LEADER, 'work')
  work() {
    return this.onWork();
  }
}

@Module({ imports: [MessagingModule], controllers: [Greeter, FormalGreeter, Leader] })
class ServiceModule {}

/** A service in this process, with a client, two topics and a notifier. */
export async function startService(settings) {
  const config = Config.fromText(toIni({ ...settings, DEFAULT: { log_file: '/dev/null', ...settings.DEFAULT } }));
  const health = new Health();
  configureLogging('greeter', config);
  const app = await createRpcService(RuntimeModule.of(config, health, [ServiceModule]), config, nestLogger);
  return {
    rpc: app.get(RpcClient),
    server: app.get(RpcServer),
    notifier: app.get(Notifier),
    notes: app.get(Greeter).notes,
    leader: app.get(Leader),
    isReady: () => health.readiness().ready,
    [Symbol.asyncDispose]: () => app.close(),
  };
}
