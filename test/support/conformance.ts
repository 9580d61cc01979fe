/** Checks every reply that a test receives against the OpenAPI document. */
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';

const DIST = join(import.meta.dirname, '../../dist');

/** What `deuteron openapi` prints. It is kept in `dist/`, so the next build drops it. */
export function openApiDocument() {
  const file = join(DIST, 'openapi.json');
  if (!existsSync(file)) {
    const draft = `${file}.${process.pid}`;
    writeFileSync(draft, execFileSync(process.execPath, [join(DIST, 'cli.js'), 'openapi'], { maxBuffer: Infinity }));
    renameSync(draft, file);
  }
  return JSON.parse(readFileSync(file, 'utf8'));
}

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
