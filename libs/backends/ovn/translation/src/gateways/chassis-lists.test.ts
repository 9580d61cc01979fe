import { staysApart } from './chassis-lists.js';

const candidates = (...names) => names.map((name) => ({ name, zones: [] }));
const listOnB = { portName: 'lrp', rows: [{ chassis_name: 'b' }, { chassis_name: 'a' }] };
const groupOnA = { members: [{ chassis_name: 'a' }], candidates: candidates('a', 'b'), away: [], excluded: [] };

it.each([
  ['keeps its list while the group is on another chassis', {}, true],
  ['keeps it while its chassis is expected back', { candidates: candidates('a'), away: ['b'] }, true],
  ['keeps it while no chassis suits', { candidates: [] }, true],
  ['joins a group that is on its chassis', { members: [{ chassis_name: 'b' }] }, false],
  ['joins the group when its chassis is gone', { candidates: candidates('a') }, false],
  ['joins the group when the router is taken off its chassis', { excluded: ['b'] }, false],
])("a router's second gateway %s", (_, hosting, stays) => {
  expect(staysApart(listOnB, { ...groupOnA, ...hosting })).toBe(stays);
});
