import 'reflect-metadata';
import { createRpcService } from '@deuteron/platform/messaging';
import { runService } from '@deuteron/platform/runtime';
import { MaintenanceModule } from './maintenance.module.js';

await runService({ name: 'maintenance', module: MaintenanceModule, create: createRpcService });
