import * as fc from 'fast-check';
import { overridesOf, renderValue } from './dhcp-values.js';

const overrides = (options, isBareMetal = false) =>
  overridesOf(
    Object.entries<string>(options).map(([opt_name, opt_value]) => ({ opt_name, opt_value, ip_version: 4 })),
    isBareMetal,
  );

it('knows options by name and by number, and skips those that OVN lacks', () => {
  expect(
    overrides({ 'bootfile-name': 'pxe.0', 66: '"10.0.0.5"', mtu: '1300', 'no-such': '1', constructor: '1' }),
  ).toEqual({
    bootfile_name: '"pxe.0"',
    tftp_server: '"10.0.0.5"',
    mtu: '1300',
  });
});

it('writes several addresses as a list, with or without their braces', () => {
  expect(overrides({ 'dns-server': '1.1.1.1,9.9.9.9', 'ntp-server': '{10.0.0.1, 10.0.0.2}' })).toEqual({
    dns_server: '{1.1.1.1,9.9.9.9}',
    ntp_server: '{10.0.0.1, 10.0.0.2}',
  });
});

it('leaves out a stored value that OVN could not read, and takes the brackets off an IPv6 address', () => {
  expect(
    overrides({ mtu: '70000', 'dns-server': '::1', 'ntp-server': '10.0.0.0/8', 'server-ip-address': 'boot' }),
  ).toEqual({});
  expect(overridesOf([{ opt_name: 'dns-server', opt_value: '[2001:db8::1]', ip_version: 6 }], false)).toEqual({
    dns_server: '2001:db8::1',
  });
});

const render = (name, opt_value) => renderValue(name, { opt_name: name, opt_value, ip_version: 4 });

it("reads Ironic's tags only on a bare-metal port", () => {
  const options = { 'tag:!ipxe,67': 'undionly.kpxe', 'tag:ipxe,67': 'http://boot/ipxe' };
  expect(overrides(options, true)).toEqual({
    bootfile_name_alt: '"undionly.kpxe"',
    bootfile_name: '"http://boot/ipxe"',
  });
  expect(overrides(options)).toEqual({});
});

const awkward = fc.string({
  unit: fc.constantFrom('"', '\\', '{', '}', ',', ')', ';', ' ', '\n', 'next', '7', '10.0.0.1', '/8'),
  maxLength: 6,
});

it('keeps any text inside one string', async () => {
  await fc.assert(
    fc.property(awkward, (text) => {
      const rendered = render('bootfile_name', text);
      expect([JSON.parse(rendered), rendered]).toContain(text);
      expect(typeof JSON.parse(rendered)).toBe('string');
    }),
    { seed: 1, numRuns: 2000 },
  );
});

it('passes on nothing but numbers and addresses for the other options', async () => {
  await fc.assert(
    fc.property(fc.constantFrom('mtu', 'dns_server', 'classless_static_route'), awkward, (name, text) => {
      expect(render(name, text) ?? '0').toMatch(/^([\d./]+|\{ ?[\d./]+( ?, ?[\d./]+)* ?\})$/);
    }),
    { seed: 1, numRuns: 5000 },
  );
});
