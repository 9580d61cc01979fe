/** Checks every reply that a test receives against the OpenAPI document. */
import { Ajv } from 'ajv';
import { openApiDocument } from './openapi.ts';

function load() {
  const document = openApiDocument();
  const ajv = new Ajv({
    strict: false,
    validateFormats: false,
    validateSchema: false,
    inlineRefs: false,
    code: { optimize: false },
  });
  ajv.addSchema(document, 'api');
  const paths = Object.keys(document.paths)
    .map((path) => ({
      path,
      pattern: new RegExp(`^${path.replaceAll(/\{\w+\}/g, '[^/]+').replaceAll(/[-_]/g, '[-_]')}/?(\\.json)?$`),
    }))
    .sort((a, b) => a.path.split('{').length - b.path.split('{').length);
  return { document, ajv, paths };
}

let api: ReturnType<typeof load>;

export function checkConformance(method: string, pathname: string, status: number, body: unknown): void {
  if (!pathname.startsWith('/v2.0/') || body === undefined) return;
  const { document, ajv, paths } = (api ??= load());
  const verb = method.toLowerCase();
  const path = paths.find((each) => each.pattern.test(pathname) && document.paths[each.path][verb])?.path;
  const response = path && document.paths[path][verb].responses[status];
  if (status < 300 && !response) throw new Error(`The OpenAPI document has no ${status} for ${method} ${pathname}`);
  if (status < 300 && !response.content) return;

  const success = `paths/${encodeURIComponent(path?.replaceAll('/', '~1'))}/${verb}/responses/${status}/content/application~1json/schema`;
  const validate = ajv.getSchema(`api#/${status < 300 ? success : 'components/schemas/NeutronError'}`);
  if (!validate(body)) {
    throw new Error(
      `The ${status} to ${method} ${pathname} breaks the OpenAPI document: ${JSON.stringify(validate.errors)}`,
    );
  }
}
