import { Reports } from './reports.js';

const serviceWith = (status: string, admin_state_up = true) => ({
  id: 's',
  status,
  admin_state_up,
  ipsec_site_connections: [{ id: 'c', status, admin_state_up: true }],
});
const outcomeOf = (service, tunnelStatus, failed = false) => ({
  services: [service],
  tunnelStatuses: new Map([['c', tunnelStatus]]),
  failed,
});

it('reports until the server has taken it, and then only what changes', () => {
  const reports = new Reports();
  const service = serviceWith('PENDING_CREATE');
  const down = outcomeOf(service, { status: 'DOWN', reason: 'negotiating' });

  expect(reports.due([down]).statuses).toEqual([
    {
      id: 's',
      status: 'ACTIVE',
      updated_pending_status: true,
      ipsec_site_connections: { c: { status: 'DOWN', reason: 'negotiating', updated_pending_status: true } },
    },
  ]);
  expect(reports.due([down]).statuses).toHaveLength(1);
  reports.due([down]).confirm();
  expect(reports.due([down]).statuses).toEqual([]);
  expect(reports.due([outcomeOf(service, { status: 'DOWN', reason: 'peer unreachable' })]).statuses).toHaveLength(1);
});

it('reports the same again when the server asks anew', () => {
  const reports = new Reports();
  reports.due([outcomeOf(serviceWith('PENDING_UPDATE'), { status: 'ACTIVE' })]).confirm();

  expect(reports.due([outcomeOf(serviceWith('PENDING_UPDATE'), { status: 'ACTIVE' })]).statuses).toHaveLength(1);
});

it.each([
  ['DOWN', false, false],
  ['ERROR', true, true],
])('calls a service %s if its admin state is %s and a failure is %s', (status, enabled, failed) => {
  const outcome = outcomeOf(serviceWith('ACTIVE', enabled), { status }, failed);

  expect(new Reports().due([outcome]).statuses).toMatchObject([{ status, updated_pending_status: false }]);
});
