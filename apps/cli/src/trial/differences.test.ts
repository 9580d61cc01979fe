import { differencesOf } from './differences.js';

it('ignores the order of objects, keys and lists, except where order is part of the value', () => {
  const [one, two] = [
    { ip: '1', subnet: 'a' },
    { subnet: 'b', ip: '2' },
  ];
  const neutron = [{ id: 'x', fixed_ips: [one, two], dns_nameservers: ['1', '2'] }, { id: 'y' }];
  const deuteron = [{ id: 'y' }, { dns_nameservers: ['2', '1'], fixed_ips: [two, one], id: 'x' }];

  expect(differencesOf(neutron, deuteron)).toEqual([
    { id: 'x', attribute: 'dns_nameservers', neutron: ['1', '2'], deuteron: ['2', '1'] },
  ]);
});

it('names the object or the nested attribute that one server lacks', () => {
  const neutron = [{ id: 'x', rules: [{ id: 'r', description: null }] }, { id: 'y' }];

  expect(differencesOf(neutron, [{ id: 'x', rules: [{ id: 'r' }] }])).toEqual([
    { id: 'x', attribute: 'rules.description', neutron: null, deuteron: undefined },
    { id: 'y', neutron: 'present', deuteron: undefined },
  ]);
});
