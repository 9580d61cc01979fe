import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Config } from '@deuteron/platform/runtime';
import { actionOf, mapOfRoutes, readAuditMap, targetTypeOf } from './audit-map.js';

const folder = mkdtempSync(join(tmpdir(), 'audit-'));
afterAll(() => rmSync(folder, { recursive: true }));

const mapIn = (name) =>
  readAuditMap(Config.fromText(`[audit_middleware_notifications]\naudit_map_file = ${join(folder, name)}`));
writeFileSync(
  join(folder, 'map.conf'),
  `[DEFAULT]
target_endpoint_type = None
[custom_actions]
add_router_interface = update/add
tags/delete = update/untag
[path_keywords]
routers = router
security-group-rules = rule
[service_endpoints]
network = service/network`.replaceAll('\n', '\r\n'),
);

it.each([
  ['GET', '/v2.0/routers.json', 'read/list', 'service/network/routers'],
  ['POST', '/v2.0/routers/', 'create', 'service/network/routers'],
  ['GET', '/v2.0/routers/1', 'read', 'service/network/routers/router'],
  ['PUT', '/v2.0/routers/1/add_router_interface', 'update/add', 'service/network/routers/router'],
  ['DELETE', '/v2.0/routers/1/tags', 'update/untag', 'service/network/routers/router'],
  ['PUT', '/v2.0/routers/1/tags', 'update', 'service/network/routers/router'],
  ['POST', '/v2.0/security_group_rules', 'create', 'service/network/security-group-rules'],
  ['DELETE', '/v2.0/security-group-rules/1', 'delete', 'service/network/security-group-rules/rule'],
  ['POST', '/v2.0/trunks', 'update', 'service/network'],
])('maps %s %s to %s of %s', (method, path, action, type) => {
  const map = mapIn('map.conf');

  expect([actionOf(map, method, path), targetTypeOf(map, path)]).toEqual([action, type]);
});

it("uses the API's own names without a file", () => {
  const map = mapOfRoutes([{ path: 'qos/policies/:id' }]);

  expect(actionOf(map, 'POST', '/v2.0/qos/policies')).toBe('create');
  expect(targetTypeOf(map, '/v2.0/qos/policies/1')).toBe('service/network/policies/policy');
});

it('names a map that does not exist', () => {
  expect(() => mapIn('missing.conf')).toThrow(/audit_map_file does not exist/);
});
