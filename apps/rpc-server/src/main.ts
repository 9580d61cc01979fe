import 'reflect-metadata';
import { createRpcService } from '@deuteron/platform/messaging';
import { runService } from '@deuteron/platform/runtime';
import { RpcServerModule } from './rpc-server.module.js';

await runService({ name: 'rpc-server', module: RpcServerModule, create: createRpcService });
