import 'reflect-metadata';
import { VpnAgentModule } from '@deuteron/node/vpn';
import { createRpcService } from '@deuteron/platform/messaging';
import { runService } from '@deuteron/platform/runtime';

await runService({ name: 'vpn-agent', module: VpnAgentModule, create: createRpcService });
