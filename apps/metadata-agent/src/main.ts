import { MetadataAgentModule } from '@deuteron/node/metadata';
import { runService } from '@deuteron/platform/runtime';

await runService({ name: 'metadata-agent', module: MetadataAgentModule });
