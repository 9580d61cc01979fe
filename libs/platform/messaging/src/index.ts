export { RpcContext, RpcController, RpcMethod, type Endpoint } from './endpoint.js';
export type { MessageContext } from './envelope.js';
export { RemoteFailure, Requeue, type FailureDetails } from './failures.js';
export { createRpcService, MessagingModule } from './messaging.module.js';
export { Notifier, type Notification } from './notifier.js';
export { BusOptions, NotificationOptions, RabbitOptions } from './options.js';
export { RpcClient, type CallOptions, type CastOptions, type RpcPattern } from './rpc-client.js';
export { RpcServer } from './rpc-server.js';
export type { Target } from './target.js';
