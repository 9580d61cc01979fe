import type { Command } from 'commander';
import { configSources } from '../config-flags.js';
import { examples } from '../help.js';

export function addOpenApiCommand(program: Command): void {
  const command = program
    .command('openapi')
    .summary("print the API's OpenAPI document")
    .description('Print the OpenAPI 3 document of what a configuration serves, or of everything when none is named.')
    .addHelpText(
      'after',
      examples({
        'deuteron openapi > openapi.json': 'Every extension',
        'deuteron openapi --config-file neutron.conf': 'What that cloud serves at /v2.0/openapi.json',
      }),
    )
    .action(async () => {
      const { printOpenApi } = await import('../actions/openapi.js');
      await printOpenApi(configSources(command));
    });
}
