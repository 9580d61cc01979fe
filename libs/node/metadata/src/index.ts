export { MetadataAgentModule } from './metadata-agent.module.js';
export { NovaMetadata } from './nova-metadata.js';
export { RequestServer } from './request-server.js';
