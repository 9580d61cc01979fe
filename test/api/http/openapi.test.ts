import { join } from 'node:path';
import { DEUTERON, execute, openApiDocument, sharedApi } from '@deuteron/testing';
import { validate } from '@readme/openapi-parser';

const api = await sharedApi();

it('prints a document that a validator accepts', async () => {
  expect(await validate(openApiDocument())).toMatchObject({ valid: true, warnings: [] });
});

it('serves the document, derived from the definitions', async () => {
  const { body } = await api.member('alice').request('GET', 'openapi.json');
  const printed = await execute(process.execPath, [
    DEUTERON,
    'openapi',
    '--config-file',
    join(api.folder, 'neutron.conf'),
  ]);

  expect(body).toEqual(JSON.parse(printed.stdout));
  expect(body.components.schemas.port_create.required).toEqual(['network_id']);
  expect(body.components.schemas.port_update.properties).not.toHaveProperty('network_id');
  expect(body.paths['/v2.0/ports'].get.parameters.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['device_id', 'sort_key', 'tags-any']),
  );
});
