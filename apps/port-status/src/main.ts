import { PortStatusModule } from '@deuteron/ovn/port-status';
import { createRpcService } from '@deuteron/platform/messaging';
import { runService } from '@deuteron/platform/runtime';

await runService({ name: 'port-status', module: PortStatusModule, create: createRpcService });
