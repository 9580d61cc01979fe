import { run, startOvsdb } from '@deuteron/testing';
import { Northbound } from '../../../tools/bench/northbound.js';

it('finds the acknowledged writes that Northbound does not have', async () => {
  await using database = await startOvsdb('OVN_Northbound');
  await using northbound = await Northbound.connect(database.remote);
  await run('ovn-nbctl', [`--db=${database.remote}`, ...'ls-add neutron-n1 -- lsp-add neutron-n1 p1'.split(' ')]);

  northbound.expect('network', 'n1');
  northbound.expect('port', 'p1');
  northbound.expect('deletion of port', 'p2');
  northbound.expect('port', 'p2');
  northbound.expect('binding of port', 'p1');
  northbound.expect('deletion of port', 'p1');

  const { checked, missing } = await northbound.takeAudit();
  expect(checked).toBe(6);
  expect(missing).toEqual(['port p2', 'binding of port p1', 'deletion of port p1']);
});
