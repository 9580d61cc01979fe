import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SessionOptions } from '@deuteron/platform/identity';
import { Config } from '@deuteron/platform/runtime';
import { CorsOptions, HealthcheckOptions, SizeLimitOptions } from './options.js';
import { withPasteFilters } from './paste.js';

const folder = mkdtempSync(join(tmpdir(), 'paste-'));
afterAll(() => rmSync(folder, { recursive: true }));

function configured(filters, ini = '') {
  writeFileSync(join(folder, 'neutron.conf'), ini);
  writeFileSync(
    join(folder, 'api-paste.ini'),
    `[composite:neutron]
use = egg:Paste#urlmap
/healthcheck: health
/v2.0: api
[composite:api]
use = call:neutron.auth:pipeline_factory
noauth = ${filters} routes
keystone = ${filters} authtoken routes
[app:routes]
paste.app_factory = neutron.api.v2.router:APIRouter.factory
[app:health]
paste.app_factory = oslo_middleware:Healthcheck.app_factory
disable_by_file_path = /run/drain
[filter:authtoken]
paste.filter_factory = keystonemiddleware.auth_token:filter_factory
password = 100%%$ecret
[filter:cors]
paste.filter_factory = oslo_middleware.cors:filter_factory
[filter:request_id]
paste.filter_factory = oslo_middleware:RequestId.factory
[filter:osprofiler]
paste.filter_factory = osprofiler.web:WsgiMiddleware.factory
[filter:sizelimit]
use = egg:oslo.middleware#sizelimit
[filter:basic]
paste.filter_factory = oslo_middleware:BasicAuthMiddleware.factory
[filter:throttle]
paste.filter_factory = rate_limit:RateLimit.factory`,
  );
  return withPasteFilters(Config.load({ env: { OS_NEUTRON_CONFIG_DIR: folder } }));
}

it.each([
  ['throttle', '', /api-paste\.ini:28: Deuteron cannot run \[filter:throttle\]/],
  ['basic', '', /cannot run \[filter:basic\]/],
  ['misspelt', '', /needs "misspelt"/],
  ['authtoken', '[DEFAULT]\nauth_strategy = noauth', /auth_strategy must be keystone/],
])('stops the start for the filter %s', (filter, ini, message) => {
  expect(() => configured(filter, ini)).toThrow(message);
});

it("lets a filter's own options beat neutron.conf", () => {
  const config = configured('cors request_id osprofiler', '[keystone_authtoken]\npassword = other');

  expect(config.get(SessionOptions, 'keystone_authtoken').password).toBe('100%$ecret');
  expect(config.get(HealthcheckOptions).disable_by_file_path).toBe('/run/drain');
});

it.each([
  ['sizelimit', '', 114688],
  ['sizelimit', 'max_request_body_size = 2000', 2000],
  ['', 'max_request_body_size = 2000', undefined],
])('limits bodies with the filters %j and %j to %s', (filters, option, bytes) => {
  expect(configured(filters, `[oslo_middleware]\n${option}`).get(SizeLimitOptions).max_request_body_size).toBe(bytes);
});

it('allows other origins only with the cors filter', () => {
  const origins = (filters) => configured(filters, '[cors]\nallowed_origin = *').get(CorsOptions).allowed_origin;

  expect([origins('cors'), origins('')]).toEqual([['*'], []]);
});
