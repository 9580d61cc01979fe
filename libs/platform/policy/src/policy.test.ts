import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Config, StartupError } from '@deuteron/platform/runtime';
import * as fc from 'fast-check';
import { Policy } from './policy.js';

const member = { user_id: 'alice', project_id: 'blue', roles: ['Member', 'reader'] };
const admin = { user_id: 'root', project_id: 'ops', roles: ['admin'] };
const DEFAULTS = {
  owner: 'project_id:%(project_id)s',
  default: 'rule:context_is_admin or rule:owner',
  get_port: 'role:admin or role:reader and (rule:owner or project_id:%(network:project_id)s)',
  update_port: { check: 'role:admin or role:member and rule:owner', deprecated: 'rule:owner' },
  'update_port:tags': { check: 'role:member', deprecated: 'rule:owner', formerly: 'update_ports_tags' },
  get_version: { check: '@', scopes: [] },
};

const root = mkdtempSync(join(tmpdir(), 'policy-'));
afterAll(() => rmSync(root, { recursive: true }));

function site(files, options = '') {
  const folder = mkdtempSync(join(root, 'etc-'));
  const write = (name, text) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  };
  for (const [name, text] of Object.entries({ ...files, 'neutron.conf': `[oslo_policy]\n${options}` }))
    write(name, text);
  return { write, load: () => Policy.load(Config.load({ files: [join(folder, 'neutron.conf')], env: {} }), DEFAULTS) };
}

const empty = Config.fromText('');
const passes = (rule, target = {}, credentials = member) =>
  Policy.load(empty, { rule }).for(credentials).allows('rule', target);

describe('the language', () => {
  it.each([
    ['', {}, true],
    ['@', {}, true],
    ['!', {}, false],
    ['role:MEMBER', {}, true],
    ['role:%(needed)s', { needed: 'reader' }, true],
    ['role:admin AND role:x OR role:member', {}, true],
    ['not role:member or role:reader', {}, true],
    ['not (role:member or role:reader)', {}, false],
    ['((project_id:%(project_id)s))', { project_id: 'blue' }, true],
    ['project_id:%(project_id)s', { project_id: 'red' }, false],
    ['project_id:%(project_id)s', {}, false],
    ['tenant_id:%(tenant_id)s', { project_id: 'blue' }, true],
    ['tenant_id:%(network:tenant_id)s', { project_id: 'red', 'network:project_id': 'blue' }, true],
    ['tenant_id:%(network_tenant_id)s', { 'network:project_id': 'blue' }, true],
    ['user_id:alice and is_admin:False and domain_id:None', {}, true],
    ["'gold':%(tier)s and True:%(shared)s and 4:%(ip_version)s", { tier: 'gold', shared: true, ip_version: 4 }, true],
    ['constructor:%(name)s', { name: 'x' }, false],
    ['field:networks:shared=True', { shared: true }, true],
    ['field:networks:shared=true', { shared: false }, false],
    ['field:networks:shared=True', { 'network:shared': true }, true],
    ['field:subnetpools:shared=True', { 'network:shared': true }, false],
    ['field:networks:router:external=True', { 'router:external': true }, true],
    ['field:rbac_policy:target_project=*', { target_project: '*' }, true],
    ['field:port:device_owner=~^network:', { device_owner: 'network:dhcp' }, true],
    ['field:port:device_owner=~a|network', { device_owner: 'not-a-network' }, false],
    ['field:port:device_owner=~\\Anetwork:dhcp\\Z', { device_owner: 'network:dhcp' }, true],
    ['field:port:device_owner=~.*', { device_owner: null }, false],
    ['rule:undefined_and_no_default', {}, false],
    [[], {}, true],
    [[[]], {}, false],
    [[['role:admin', 'role:member'], 'role:x'], {}, false],
    [[['role:reader', 'role:member'], ['role:x']], {}, true],
  ])('%j on %j is %s', (check, target, expected) => {
    expect(passes({ check }, target)).toBe(expected);
  });

  it("keeps a service token's roles apart from the user's", () => {
    const viaNova = { ...member, service_roles: ['admin', 'service'] };
    expect(passes('service_roles:service and not role:service and is_admin:False', {}, viaNova)).toBe(true);
    expect(passes('service_roles:service')).toBe(false);
  });

  it('makes a caller without a project the owner of nothing', () => {
    for (const project_id of [null, undefined, '', 'None']) {
      expect(passes('project_id:%(project_id)s', { project_id }, { roles: [] })).toBe(false);
    }
  });

  it('agrees with boolean algebra, whether a check depends on the caller or the target', async () => {
    const leaves = [
      ['@', true],
      ['!', false],
      ['role:member', true],
      ['role:admin', false],
      ['user_id:%(a)s', true],
      ['user_id:%(b)s', false],
    ];
    const inside = (part, level) => (part.level < level ? `(${part.text})` : part.text);
    const { rule } = fc.letrec((tie) => ({
      rule: fc.oneof(
        { maxDepth: 5 },
        fc.constantFrom(...leaves).map(([text, value]) => ({ text, value, level: 2 })),
        tie('rule').map((a) => ({ text: `not ${inside(a, 2)}`, value: !a.value, level: 2 })),
        fc
          .tuple(tie('rule'), tie('rule'))
          .map(([a, b]) => ({ text: `${inside(a, 1)} and ${inside(b, 1)}`, value: a.value && b.value, level: 1 })),
        fc
          .tuple(tie('rule'), tie('rule'))
          .map(([a, b]) => ({ text: `${a.text}\tor\n${b.text}`, value: a.value || b.value, level: 0 })),
      ),
    }));
    await fc.assert(
      fc.property(rule, ({ text, value }) => passes(text, { a: 'alice', b: 'bob' }) === value),
      { seed: 1, numRuns: 300 },
    );
  });

  it('either understands a rule or says what is wrong with it', async () => {
    const piece = fc.constantFrom(
      '(',
      ')',
      ' ',
      ' and ',
      ' or ',
      'not ',
      ':',
      '%',
      '%(a)s',
      '=~',
      '[',
      'field:a:b',
      'role',
      "'",
      '@',
    );
    const settles = (pieces) => {
      try {
        return typeof passes(pieces.join('')) === 'boolean';
      } catch (error) {
        return error instanceof StartupError;
      }
    };
    await fc.assert(fc.property(fc.array(piece), settles), { seed: 1, numRuns: 500 });
  });
});

describe('a caller', () => {
  const policy = site({}).load();

  it('has rules settled as far as its credentials go', () => {
    expect(policy.for(admin).decide('get_port')).toBe(true);
    expect(policy.for({ project_id: 'blue', roles: [] }).decide('get_port')).toBe(false);
    expect([...policy.for(member).decide('get_port').reads]).toEqual(['project_id', 'network:project_id']);
    expect(policy.for(member).decide('get_port')).toBe(policy.for(member).decide('get_port'));
  });

  it('is forgotten once many others have called, although its token lives on', () => {
    const authority = policy.for(member);
    for (let n = 0; n < 100; n++) policy.for({ ...member, project_id: `project-${n}` });

    expect(policy.for(member)).not.toBe(authority);
    expect(policy.for(member).allows('get_port', { project_id: 'blue' })).toBe(true);
  });

  it('gets the default rule in place of one that is not defined', () => {
    expect(policy.has('get_gadget')).toBe(false);
    expect(policy.for(member).allows('get_gadget', { project_id: 'blue' })).toBe(true);
    expect(policy.for(member).allows('get_gadget', { project_id: 'red' })).toBe(false);
  });

  it.each([{ system_scope: 'all' }, { domain_id: 'default' }])('with %j is out of scope for project rules', (scope) => {
    const authority = site({}, 'enforce_scope = false')
      .load()
      .for({ roles: ['admin'], ...scope });
    expect([authority.isAdmin, authority.inScope('get_port'), authority.allows('get_port', {})]).toEqual([
      true,
      false,
      false,
    ]);
    expect(authority.allows('get_version', {})).toBe(true);
  });

  it('is classified by rules that the operator can override', () => {
    const custom = site({
      'policy.yaml': 'context_is_admin: role:boss\ncontext_with_global_access: role:auditor',
    }).load();
    expect(custom.for(admin)).toMatchObject({ isAdmin: false, hasGlobalAccess: false, canSetProjectId: false });
    expect(custom.for({ roles: ['boss'] })).toMatchObject({ isAdmin: true, hasGlobalAccess: true, isService: false });
    expect(custom.for({ roles: ['auditor'] })).toMatchObject({ isAdmin: false, hasGlobalAccess: true });
    expect(custom.for({ roles: ['service'] })).toMatchObject({ isService: true, canSetProjectId: true });
  });

  it('also passes by the earlier defaults when the new ones are not enforced', () => {
    const reader = { project_id: 'blue', roles: ['reader'] };
    const lenient = site({ 'policy.yaml': 'get_port: "!"' }, 'enforce_new_defaults = false').load();
    expect(policy.for(reader).allows('update_port', reader)).toBe(false);
    expect(lenient.for(reader).allows('update_port', reader)).toBe(true);
    expect([lenient.for(reader).decide('get_port'), lenient.for(admin).decide('get_port')]).toEqual([false, true]);
  });
});

describe("an operator's files", () => {
  it('apply in order: the policy file, then each folder by file name', () => {
    const policy = site(
      {
        'rules.json': '\ufeff{\r\n\t"a": "!",\r\n\t"b": "!", "c": "!", "d": [["role:member"]]\r\n}',
        'one/20.yaml': 'a: "!"\r\n\r\na: "@"\r\n',
        'one/10.yaml': 'a: "!"\nb: "!"',
        'one/.swp': 'not: [yaml',
        'one/old/x.yaml': 'c: "@"',
        'one/sample.yaml': '#"c": "@"\n',
        'two/00.yaml': '---\nb: "@"',
      },
      'policy_file = rules.json\npolicy_dirs = one\npolicy_dirs = absent\npolicy_dirs = two',
    ).load();
    expect(['a', 'b', 'c', 'd'].map((rule) => policy.for(member).decide(rule))).toEqual([true, true, false, true]);
  });

  it.each([
    ['update_ports_tags: "!"', false],
    ['update_ports_tags: "!"\n"update_port:tags": "@"', true],
    ['update_ports_tags: "rule:update_port:tags"', true],
    ['update_ports_tags: "rule:owner"', true],
  ])('reach a rule through its earlier name: %j', (text, expected) => {
    expect(site({ 'policy.yaml': text }).load().for(member).decide('update_port:tags')).toBe(expected);
  });

  it.each([
    ['get_port: "role:a and"', /policy\.yaml:2: rule "get_port": expected a check, found the end/],
    ['get_port: "(role:a"', /policy\.yaml:2: rule "get_port": expected "\)"/],
    ['get_port: "role:a role:b"', /expected "and" or "or", found "role:b"/],
    ['get_port: admin', /expected a check such as "role:admin", found "admin"/],
    ['get_port: "project_id:%(project_id)"', /rule "get_port": "%" must begin/],
    ['get_port: "field:port:name=~["', /rule "get_port": Invalid regular expression/],
    ['get_port: "https:judge.example"', /rule "get_port": expected a URL/],
    ['context_is_admin: "https://judge.example/"', /rule "context_is_admin" .* cannot ask a server/],
    ['get_port: !', /rule "get_port": a rule must be quoted text/],
    ['get_port:', /rule "get_port": a rule must be quoted text/],
    ['get_port: *nowhere', /policy\.yaml/],
    ['owner: "rule:get_port"', /cycle: "owner" \(.*policy\.yaml:2\) -> "get_port" \(default policy\)/],
    ['default: "rule:misspelt"', /cycle: "default" \(.*policy\.yaml:2\)/],
    ['get_port: "@', /policy\.yaml:2: not valid YAML/],
    ['- role:admin', /policy\.yaml: expected lines such as/],
  ])('stop the start with %j', (text, message) => {
    const { load } = site({ 'policy.yaml': `# Ours\n${text}` });
    expect(load).toThrow(StartupError);
    expect(load).toThrow(message);
  });

  it('are read again on reload, and the rules in force outlast a bad edit', () => {
    const { load, write } = site({});
    const policy = load();
    expect(policy.for(admin).decide('get_port')).toBe(true);

    write('policy.d/lock.yaml', 'get_port: "!"');
    expect([policy.reload(), policy.for(admin).decide('get_port')]).toEqual([true, false]);

    write('policy.d/lock.yaml', 'get_port: "@"\nupdate_port: "or"');
    expect([policy.reload(), policy.for(admin).decide('get_port')]).toEqual([false, false]);
  });
});
