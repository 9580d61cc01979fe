import 'reflect-metadata';
import { MaintenanceModule } from '@deuteron/ovn/maintenance';
import { createRpcService } from '@deuteron/platform/messaging';
import { runService } from '@deuteron/platform/runtime';

await runService({ name: 'maintenance', module: MaintenanceModule, create: createRpcService });
