import { agentId } from './registration.js';

const kind = { name: 'vpn_agent', chassisSeed: 'e1ce3b12-b1e0-4c81-ba27-07c0fec9c12b' };

// The expected values are those of Python's uuid module, from which Neutron's agents take theirs.
it.each([
  ['01234567-89ab-0def-0123-456789abcdef', 'b8792c15-d064-5545-aafb-1c01cd7393ac'],
  ['compute1', '53e7d489-ed59-53de-9350-16271e8ef90e'],
])("gives the agent on chassis %s the id that Neutron's has", (chassis, id) => {
  expect(agentId(kind, chassis)).toBe(id);
});
