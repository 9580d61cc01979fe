import 'reflect-metadata';
import { LivenessModule } from '@deuteron/ovn/liveness';
import { createRpcService } from '@deuteron/platform/messaging';
import { runService } from '@deuteron/platform/runtime';

await runService({ name: 'agent-liveness', module: LivenessModule, create: createRpcService });
