/** Neutron builds its HTTP pipeline from api-paste.ini. Ours is fixed, so the file must ask for nothing beyond it. */
import { createLogger, Section, StartupError, StringOption, type Config } from '@deuteron/platform/runtime';
import { AuthStrategyOptions } from '@deuteron/platform/identity';
import { SizeLimitOptions } from './options.js';

const log = createLogger('paste');

/** What oslo.middleware's filter allows when no option says otherwise. */
const SIZELIMIT_DEFAULT = 112 * 1024;

@Section('DEFAULT')
class PasteOptions {
  @StringOption("Neutron's HTTP pipeline. If the file exists, its filters must be ones that the gateway has built in.")
  api_paste_config = 'api-paste.ini';
}

/** How to know each stage by its factory, and the section of neutron.conf that the stage's own options override. */
const STAGES = {
  authtoken: { factory: /keystonemiddleware[.#]auth_token\b/, section: 'keystone_authtoken' },
  cors: { factory: /oslo[._]middleware[.:#]cors\b/i, section: 'cors' },
  healthcheck: { factory: /oslo[._]middleware[.:#]healthcheck\b/i, section: 'healthcheck' },
  proxy: { factory: /oslo[._]middleware[.:#]http_?proxy_?to_?wsgi\b/i, section: 'oslo_middleware' },
  sizelimit: { factory: /oslo[._]middleware[.:#](sizelimit|RequestBodySizeLimiter)\b/, section: 'oslo_middleware' },
  audit: { factory: /keystonemiddleware[.#]audit\b/, section: 'audit_middleware_notifications' },
  neutron: { factory: /^(call:)?neutron\.(auth|api|pecan_wsgi)[.:]|^egg:paste#urlmap$/i, section: undefined },
  diagnostics: {
    factory: /^osprofiler\.|oslo[._]middleware[.:#](request_?id|catch_?errors|correlation_?id|debug|tracing)/i,
    section: undefined,
  },
};

type Setting = ReturnType<Config['readIni']>[number];
type Kind = keyof typeof STAGES;

interface Stage {
  readonly kind: Kind;
  readonly options: readonly Setting[];
}

const isFactory = ({ name }: Setting) => name === 'use' || name.startsWith('paste.');

/** The stages that a request can reach from the application `neutron`. A filter that is only defined does nothing. */
function stagesIn(config: Config, path: string, strategy: string): Stage[] {
  const settings = config.readIni(path, 'paste file');
  const sections = Map.groupBy(settings, ({ section }) => section.replace(/^[^:]*:\s*/, ''));
  const leadsOn = ({ name }: Setting) =>
    name.startsWith('/') || [strategy, 'pipeline', 'next', 'filter-with'].includes(name);
  const stages: Stage[] = [];
  const names = new Set(['neutron']);
  for (const name of names) {
    const own = sections.get(name);
    if (!own) throw new StartupError(`${path}: the pipeline needs "${name}", which no section defines`);
    for (const next of own.filter(leadsOn).flatMap(({ text }) => text.toLowerCase().match(/\S+/g) ?? []))
      names.add(next);
    const factory = own.find(isFactory);
    if (!factory) continue;
    const kind = (Object.keys(STAGES) as Kind[]).find((each) => STAGES[each].factory.test(factory.text));
    if (!kind) {
      throw new StartupError(
        `${factory.origin}: Deuteron cannot run [${factory.section}] (${factory.text}); take it out of the pipeline, and do its work in a proxy`,
      );
    }
    stages.push({ kind, options: own.filter((each) => !isFactory(each) && each.name !== 'oslo_config_project') });
  }
  return stages;
}

/** Paste knows no `$variables`, and writes a percent sign twice. */
function overridesOf({ kind, options }: Stage): Setting[] {
  const { section } = STAGES[kind];
  if (!section) return [];
  return options.map((each) => ({ ...each, section, text: each.text.replaceAll('%%', '%').replace(/\$/g, '$$$$') }));
}

/** The configuration with what api-paste.ini adds to it. A filter that we lack stops the start, by name. */
export function withPasteFilters(config: Config): Config {
  const name = config.get(PasteOptions).api_paste_config;
  const path = name && config.findFile(name);
  if (!path) {
    if (config.isSet(PasteOptions, 'api_paste_config')) log.warn(`[DEFAULT] api_paste_config ${name} does not exist`);
    return config;
  }
  const { auth_strategy } = config.get(AuthStrategyOptions);
  const stages = stagesIn(config, path, auth_strategy);
  const has = (kind: Kind) => stages.some((stage) => stage.kind === kind);
  if (has('authtoken') && auth_strategy !== 'keystone')
    throw config.invalid(AuthStrategyOptions, 'auth_strategy', `must be keystone, since ${path} asks for tokens`);

  const implied = (section: string, name: string, text: string): Setting => ({ section, name, text, origin: path });
  const sizeLimit = config.get(SizeLimitOptions).max_request_body_size ?? SIZELIMIT_DEFAULT;
  return config.with([
    implied('oslo_middleware', 'max_request_body_size', has('sizelimit') ? String(sizeLimit) : ''),
    ...(has('cors') ? [] : [implied('cors', 'allowed_origin', '')]),
    ...(has('proxy') ? [] : [implied('oslo_middleware', 'enable_proxy_headers_parsing', 'false')]),
    ...(has('audit') ? [implied('deuteron', 'audit_requests', 'true')] : []),
    ...stages.flatMap(overridesOf),
  ]);
}
