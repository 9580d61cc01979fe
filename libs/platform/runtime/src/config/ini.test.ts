import * as fc from 'fast-check';
import { StartupError } from '../errors.js';
import { parseIni } from './ini.js';

const read = (text) => parseIni(text, 'a.conf').map(({ section, name, text }) => [section, name, text]);

describe('an INI file', () => {
  it.each([
    ['connection = mysql://u:p#1@db/n?a=b ; c', 'mysql://u:p#1@db/n?a=b ; c'],
    ['connection: tcp:10.0.0.1:6641=x', 'tcp:10.0.0.1:6641=x'],
    ['connection = " padded "', ' padded '],
    ["connection = 'quoted'", 'quoted'],
    [`connection = "unmatched'`, `"unmatched'`],
    ['connection =', ''],
    ['connection = a,\n  b,\n  # c,\n\td', 'a,\nb,\nd'],
  ])('reads %j', (line, value) => {
    expect(read(`[database]\n${line}`)).toEqual([['database', 'connection', value]]);
  });

  it('keeps every setting of a repeated key, with its line', () => {
    const settings = parseIni('[a]\nx = 1\n\n[b]\n[a]\nx = 2\n', 'a.conf');
    expect(settings.map(({ text, origin }) => `${text} ${origin}`)).toEqual(['1 a.conf:2', '2 a.conf:6']);
  });

  it.each([
    ['password = hunter2', 'a.conf:1: a setting needs a section above it, such as [DEFAULT]'],
    ['[a]\n\npassword hunter2', 'a.conf:3: expected "name = value", a [section] or a # comment'],
    ['[a]\n= hunter2', 'a.conf:2: expected "name = value", a [section] or a # comment'],
    ['[hunter2', 'a.conf:1: a section header is a name in brackets, alone on its line'],
    ['[ ]', 'a.conf:1: a section header is a name in brackets, alone on its line'],
  ])('refuses %j without quoting it', (text, message) => {
    expect(() => read(text)).toThrow(new StartupError(message));
  });

  it('reads the same however it is typed or saved', async () => {
    const settings = fc.array(
      fc.tuple(
        fc.constantFrom('DEFAULT', 'ovn', 'ml2_type_vlan'),
        fc.stringMatching(/^[a-z][a-z_0-9]{0,8}$/),
        fc.string({ unit: 'grapheme' }).filter((value) => !/[\r\n]/.test(value)),
      ),
    );
    const style = fc.record({
      start: fc.constantFrom('', '\uFEFF'),
      newline: fc.constantFrom('\n', '\r\n', '\r', ' \n\n', '\n# x = 1\n', '\n; [x]\n'),
      indent: fc.constantFrom('', '    ', '\t'),
      separator: fc.constantFrom('=', ' = ', ': ', '\t=\t'),
      quote: fc.constantFrom('"', "'"),
      letterCase: fc.constantFrom('toLowerCase', 'toUpperCase'),
    });
    await fc.assert(
      fc.property(settings, style, (expected, { start, newline, indent, separator, quote, letterCase }) => {
        const lines = expected.flatMap(([section, name, value]) => [
          `${indent}[${section[letterCase]()}]`,
          `${indent}${name[letterCase]()}${separator}${quote}${value}${quote}`,
        ]);
        expect(read(start + lines.join(newline))).toEqual(expected);
      }),
      { seed: 1 },
    );
  });

  it('is either read or refused with a line number, whatever it holds', async () => {
    const piece = fc.constantFrom('[', ']', '[a]\n', '=', ':', '"', '#', ' ', '\n', '\r', 'x', '\0', '\uD800');
    await fc.assert(
      fc.property(fc.string({ unit: piece, maxLength: 30 }), (text) => {
        try {
          expect(read(text).every(([section, name]) => section !== '' && name !== '')).toBe(true);
        } catch (error) {
          expect(error.message).toMatch(/^a\.conf:\d+: /);
        }
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});
