import 'reflect-metadata';
import { VpnaasModule } from '@deuteron/domain/use-cases';
import { createRpcService } from '@deuteron/platform/messaging';
import { runService } from '@deuteron/platform/runtime';

await runService({ name: 'vpnaas', module: VpnaasModule, create: createRpcService });
