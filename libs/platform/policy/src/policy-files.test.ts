import { mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Config } from '@deuteron/platform/runtime';
import { jest } from '@jest/globals';
import { Policy } from './policy.js';

const LOCKED = ['# Ours', '"get_port": "!"', '', '# Theirs', 'get_network: "!"', ''];
const member = { project_id: 'blue', roles: ['member'] };

let folder;
beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'policy-files-'))));
afterEach(() => rmSync(folder, { recursive: true }));

function write(name, content) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
}

function link(name, target) {
  symlinkSync(target, join(folder, '.link'));
  renameSync(join(folder, '.link'), join(folder, name));
}

function load(options = '') {
  write('neutron.conf', `[oslo_policy]\n${options}`);
  const config = Config.load({ env: { OS_NEUTRON_CONFIG_DIR: folder } });
  return Policy.load(config, { get_port: '@', get_network: '@' });
}

const decisions = (policy) => ['get_port', 'get_network'].map((rule) => policy.for(member).decide(rule));

describe.each(['policy.yaml', 'policy.d/ours.yaml'])('%s', (name) => {
  it.each(['\n', '\r\n', '\r', '\r\r\n', '\u0085', '\u2028', '\u2029'])(
    'gives the same rules with lines that end in %j',
    (end) => {
      for (const mark of ['', '\ufeff']) {
        write(name, mark + LOCKED.join(end));
        expect(decisions(load())).toEqual([false, false]);
      }
    },
  );

  it.each([
    ['UTF-16', Buffer.from(`\ufeff${LOCKED.join('\r')}`, 'utf16le'), 'save it as UTF-8'],
    ['UTF-16 without a mark', Buffer.from(LOCKED.join('\r'), 'utf16le'), 'save it as UTF-8'],
    ['Latin-1', Buffer.from('get_port: "not role:gäste"', 'latin1'), 'save it as UTF-8'],
    ['two documents', 'get_port: "!"\n---\nget_network: "!"', ':2: a second YAML document'],
    ['an empty document first', '---\n# Ours\n---\nget_port: "!"', ':3: a second YAML document'],
    ['tabs', 'get_port: "!"\n\tget_network: "!"', ':2: not valid YAML'],
    ['a second byte order mark', 'get_port: "!"\n\ufeffget_network: "!"', ":2: the rule's name holds"],
    ['curly quotes', '“get_port”: "!"', ":1: the rule's name holds"],
    ['no space after the colon', 'get_port:"!"', 'expected lines such as'],
    ['rules under a heading', 'policy:\n  get_port: "!"', 'rule "policy": a rule must be quoted text'],
  ])('is refused with %s', (_, content, message) => {
    write(name, content);
    expect(load).toThrow(name);
    expect(load).toThrow(message);
  });

  it('is not passed over when it is a broken link', () => {
    mkdirSync(join(folder, 'policy.d'));
    link(name, 'gone');
    expect(load).toThrow(name);
  });
});

it('needs the file that policy_file names, unless that is the usual one', () => {
  expect(() => load('policy_file = ours.yaml')).toThrow('neutron.conf:2: [oslo_policy] policy_file names a file that');
  expect(() => load(`policy_file = ${folder}/mount/policy.yaml`)).toThrow('does not exist');
  expect(decisions(load(`policy_file = ${folder}/policy.yaml`))).toEqual([true, true]);
});

describe('a policy that follows its files', () => {
  let stop;
  beforeEach(() => jest.useFakeTimers());
  afterEach(() => {
    stop();
    jest.useRealTimers();
  });

  function follow(options) {
    const policy = load(options);
    stop = policy.follow();
    return (ms = 500) => {
      jest.advanceTimersByTime(ms);
      return decisions(policy);
    };
  }

  it('sees them appear, change and go', () => {
    const later = follow();
    write('policy.yaml', 'get_port: "!"');
    expect(later()).toEqual([false, true]);
    write('policy.d/ours.yaml', 'get_network: "!"');
    expect(later()).toEqual([false, false]);
    write('policy.d/ours.yaml', 'get_network: "@"');
    expect(later()).toEqual([false, true]);
    rmSync(join(folder, 'policy.yaml'));
    expect(later()).toEqual([true, true]);
  });

  it('sees Kubernetes swap the link to a volume', () => {
    write('..1/policy.yaml', 'get_port: "@"');
    link('..data', '..1');
    link('policy.yaml', '..data/policy.yaml');
    const later = follow();

    write('..2/policy.yaml', 'get_port: "!"');
    link('..data', '..2');
    expect(later()).toEqual([false, true]);
  });

  it('keeps its rules while a file is being written, is bad or is missing', () => {
    write('ours.yaml', 'get_port: "!"');
    const later = follow('policy_file = ours.yaml');

    write('ours.yaml', '');
    expect(later(250)).toEqual([false, true]);
    write('ours.yaml', 'get_network: "or"');
    expect(later()).toEqual([false, true]);
    rmSync(join(folder, 'ours.yaml'));
    expect(later()).toEqual([false, true]);
    write('ours.yaml', LOCKED.join('\n'));
    expect(later()).toEqual([false, false]);
  });
});
