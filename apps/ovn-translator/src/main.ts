import 'reflect-metadata';
import { createRpcService } from '@deuteron/platform/messaging';
import { runService } from '@deuteron/platform/runtime';
import { TranslatorModule } from './translator.module.js';

await runService({ name: 'ovn-translator', module: TranslatorModule, create: createRpcService });
