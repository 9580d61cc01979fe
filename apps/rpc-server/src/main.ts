import 'reflect-metadata';
import { StockAgentsModule } from '@deuteron/domain/stock-agents';
import { createRpcService } from '@deuteron/platform/messaging';
import { runService } from '@deuteron/platform/runtime';

await runService({ name: 'rpc-server', module: StockAgentsModule, create: createRpcService });
