import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { IsIn, IsIP, Min, MinLength } from 'class-validator';
import * as fc from 'fast-check';
import { DefaultOptions } from '../default-options.js';
import { StartupError } from '../errors.js';
import { Config } from './config.js';
import {
  BoolOption,
  DictOption,
  FloatOption,
  IntOption,
  ListOption,
  MultiOption,
  Section,
  StringOption,
} from './options.js';

@Section('shop')
class ShopOptions {
  @IntOption('', { formerly: ['tills', 'DEFAULT.shop_tills'] }) @Min(1) workers = 5;
  @FloatOption('') ratio = 0.5;
  @BoolOption('') open = false;
  @StringOption('') name?: string;
  @StringOption('') @IsIn(['cash', 'card']) payment = 'cash';
  @StringOption('') socket = '$state_path/shop.sock';
  @StringOption('', { secret: true }) @MinLength(8) password?: string;
  @ListOption('') @IsIP(undefined, { each: true }) servers = ['192.0.2.1'];
  @MultiOption('') provider = [];
  @DictOption('') prices = {};
}

const shop = (lines, env = {}) => Config.fromText(`[shop]\n${lines}`, env).get(ShopOptions);

describe('options', () => {
  it('keep their defaults when nothing is said', () => {
    expect(shop('')).toEqual({
      workers: 5,
      ratio: 0.5,
      open: false,
      payment: 'cash',
      socket: '/var/lib/neutron/shop.sock',
      servers: ['192.0.2.1'],
      provider: [],
      prices: {},
    });
  });

  it.each([
    ['workers = 1_000', { workers: 1000 }],
    ['workers = 2\nworkers = 3', { workers: 3 }],
    ['workers =', { workers: 5 }],
    ['ratio = 1e-1', { ratio: 0.1 }],
    ['open = True', { open: true }],
    ['open = OFF', { open: false }],
    ['servers = 10.0.0.1 ,\n  ::1,', { servers: ['10.0.0.1', '::1'] }],
    ['servers =', { servers: [] }],
    ['provider = a,b\nprovider = c', { provider: ['a,b', 'c'] }],
    ['prices = tea: 1, url:http://x', { prices: { tea: '1', url: 'http://x' } }],
    ['tills = 7', { workers: 7 }],
    ['[DEFAULT]\nshop_tills = 8', { workers: 8 }],
    ['workers = 6\ntills = 7', { workers: 6 }],
    ['name = $workers-${payment}s', { name: '5-cashs' }],
    ['name = $my_ip:80\n[DEFAULT]\nmy_ip = 10.0.0.1', { name: '10.0.0.1:80' }],
    ['name = ${other.a}\n[other]\na = $b\nb = deep', { name: 'deep' }],
    ['name = $$a \\$b $1 $', { name: '$a $b $1 $' }],
    ['[DEFAULT]\nstate_path = /srv', { socket: '/srv/shop.sock' }],
  ])('read %j', (lines, expected) => {
    expect(shop(lines)).toMatchObject(expected);
  });

  it.each([
    ['workers = 1.5', '[shop] workers must be a whole number (found "1.5")'],
    ['workers = 99999999999999999', '[shop] workers is too large (found "99999999999999999")'],
    ['tills = 0', '[shop] tills must not be less than 1 (found "0")'],
    ['ratio = 1,5', '[shop] ratio must be a number (found "1,5")'],
    ['open = maybe', '[shop] open must be true or false (found "maybe")'],
    ['payment = iou', '[shop] payment must be one of the following values: cash, card (found "iou")'],
    ['servers = ::1,db', '[shop] servers has items that each must be an ip address (found "::1,db")'],
    ['prices = tea', '[shop] prices must be key:value pairs with commas between them (found "tea")'],
    ['prices = a:1,a:2', '[shop] prices must not repeat a key (found "a:1,a:2")'],
    ['name = $name', '[shop] name has $variables that refer to each other in a circle (found "$name")'],
    ['password = hunter2', '[shop] password must be longer than or equal to 8 characters'],
    ['password = my$ecret', '[shop] password has a $variable that names no option (write $$ for a dollar sign)'],
    ['workers = $password\npassword = hunter2hunter2', '[shop] workers must be a whole number (found "$password")'],
  ])('refuse %j by line and name', (lines, message) => {
    expect(() => shop(lines)).toThrow(new StartupError(`<text>:2: ${message}`));
  });

  it('yield to the environment', () => {
    const env = { OS_SHOP__WORKERS: '9', OS_SHOP__PROVIDER: 'c', OS_DEFAULT__STATE_PATH: '/run', OS_USERNAME: 'x' };
    expect(shop('workers = 2\nprovider = a', env)).toMatchObject({
      workers: 9,
      provider: ['c'],
      socket: '/run/shop.sock',
    });
    expect(() => shop('', { OS_SHOP__OPEN: '2' })).toThrow('OS_SHOP__OPEN: [shop] open must be true or false');
  });

  it('carry any text once its dollar signs are doubled', async () => {
    await fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...'$${}name."\' #;=') }), (name) => {
        expect(shop(`name = "${name.split('$').join('$$')}"`).name).toBe(name);
      }),
      { seed: 1 },
    );
  });

  it('can be shared by several sections', () => {
    class Login {
      @StringOption('', { required: true }) user!: string;
    }
    @Section('nova')
    class NovaLogin extends Login {}
    const config = Config.fromText('[nova]\nuser = n\n[placement]\nuser = p');

    expect([config.get(NovaLogin).user, config.get(Login, 'placement').user]).toEqual(['n', 'p']);
    expect(config.get(NovaLogin)).toBe(config.get(NovaLogin));
    expect(config.unknownOptions()).toEqual([]);
    expect(() => config.get(Login, 'designate')).toThrow('[designate] user must be set');
  });

  it('tell what is set, what is unknown, and where a fault lies', () => {
    const config = Config.fromText('[shop]\ntills = 5\nwrokers = 1\nwrokers = 2', { OS_CAFE__SEATS: '4' });

    expect([config.isSet(ShopOptions, 'workers'), config.isSet(ShopOptions, 'open')]).toEqual([true, false]);
    expect(config.unknownOptions()).toEqual(['[shop] wrokers', '[cafe] seats']);
    expect(config.invalid(ShopOptions, 'workers', 'must be even').message).toBe(
      '<text>:2: [shop] tills must be even (found "5")',
    );
  });
});

describe('files and folders', () => {
  let root;
  beforeEach(() => (root = mkdtempSync(join(tmpdir(), 'deuteron-config-'))));
  afterEach(() => rmSync(root, { recursive: true }));

  function write(name, content) {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }
  const provide = (name) => write(name, `[shop]\nprovider = ${name}\nname = ${name}`);
  const load = (location, env = {}) => Config.load({ ...location, env: { OS_NEUTRON_CONFIG_DIR: root, ...env } });

  it('are read in the order of the command line, and a folder by name', () => {
    ['d/20.conf', 'd/10.conf', 'd/.30.conf', 'd/40.conf.bak'].forEach(provide);
    const sources = [
      { flag: 'config-file', path: provide('first.ini') },
      { flag: 'config-dir', path: join(root, 'd') },
      { flag: 'config-file', path: provide('last.ini') },
    ];
    expect(load({ sources }).get(ShopOptions)).toMatchObject({
      name: 'last.ini',
      provider: ['first.ini', 'd/10.conf', 'd/20.conf', 'last.ini'],
    });
  });

  it('let a former name in a later file beat the current name in an earlier one', () => {
    const files = [write('a.conf', '[shop]\nworkers = 2'), write('b.conf', '[shop]\ntills = 3')];
    expect(load({ files }).get(ShopOptions).workers).toBe(3);
  });

  it("default to Neutron's usual ones", () => {
    const usual = ['neutron.conf', 'plugins/ml2/ml2_conf.ini', 'neutron.conf.d/a.conf'];
    [...usual, 'x.conf', 'y.conf'].forEach(provide);
    const read = (...args) => load(...args).get(ShopOptions).provider;

    expect(read({})).toEqual(usual);
    expect(read({ files: [join(root, 'x.conf')] })).toEqual(['neutron.conf.d/a.conf', 'x.conf']);
    expect(read({}, { OS_NEUTRON_CONFIG_FILES: 'y.conf; x.conf' })).toEqual(['y.conf', 'x.conf', usual[2]]);
  });

  it('may be saved by a Windows editor', () => {
    const files = [write('a.conf', '\uFEFF[Default]\r\nHost = zürich\r\n')];
    expect(load({ files }).get(DefaultOptions).host).toBe('zürich');
  });

  it('are searched for the files that they name', () => {
    const files = [provide('a/a.conf'), provide('b/b.conf')];
    const [, later] = [write('a/policy.yaml', ''), write('b/policy.yaml', '')];
    const config = load({ files });

    expect([config.findFile('policy.yaml'), config.findFile(later)]).toEqual([later, later]);
    expect(config.findFile('missing.yaml')).toBeUndefined();
  });

  it.each(['\n', '\r\n', '\r'])('may start with a comment and end their lines with %j', (end) => {
    const files = [write('a.conf', ['# Ours', '[shop]', 'workers = 2', ''].join(end))];
    expect(load({ files }).get(ShopOptions).workers).toBe(2);
  });

  it.each(['\u0085', '\u2028', '\u2029', '\v', '\f'])('are not read as one comment when lines end with %j', (end) => {
    const files = [write('a.conf', ['# Ours', '[shop]', 'workers = 2'].join(end))];
    expect(() => load({ files })).toThrow('a.conf:1: the line holds a line end other than LF or CR');
  });

  it('are refused in UTF-16 without a byte order mark', () => {
    const files = [write('a.conf', Buffer.from('# Ours\n', 'utf16le'))];
    expect(() => load({ files })).toThrow('save it as UTF-8');
  });

  it.each(['plugins/ml2/ml2_conf.ini', 'neutron.conf.d'])('are not passed over when %s is a broken link', (name) => {
    ['neutron.conf', 'plugins/ml2/other.ini'].forEach(provide);
    symlinkSync('gone', join(root, name));
    expect(() => load({})).toThrow(`${name}: it does not exist`);
  });

  it('are named when they cannot be read', () => {
    expect(() => load({})).toThrow(`There is no neutron.conf in ${root}; name one with --config-file FILE`);
    expect(() => load({ files: [join(root, 'no.conf')] })).toThrow('no.conf: it does not exist');
    expect(() => load({ files: [root] })).toThrow('it is a folder; name it with --config-dir');
    expect(() => load({ dirs: [provide('a.conf')] })).toThrow('name a file with --config-file');
    expect(() => load({ files: [write('b.conf', Buffer.from('\uFEFF[a]', 'utf16le'))] })).toThrow('save it as UTF-8');
  });
});
