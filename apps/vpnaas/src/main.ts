import 'reflect-metadata';
import { createRpcService } from '@deuteron/platform/messaging';
import { runService } from '@deuteron/platform/runtime';
import { VpnaasModule } from './vpnaas.module.js';

await runService({ name: 'vpnaas', module: VpnaasModule, create: createRpcService });
