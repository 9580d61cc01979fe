import { createRpcService } from '@deuteron/platform/messaging';
import { runService } from '@deuteron/platform/runtime';
import { PortStatusModule } from './port-status.module.js';

await runService({ name: 'port-status', module: PortStatusModule, create: createRpcService });
