import 'reflect-metadata';
import { createRpcService } from '@deuteron/platform/messaging';
import { runService } from '@deuteron/platform/runtime';
import { AgentLivenessModule } from './agent-liveness.module.js';

await runService({ name: 'agent-liveness', module: AgentLivenessModule, create: createRpcService });
