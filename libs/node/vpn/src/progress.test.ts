import { Progress } from './progress.js';

const DOWN = { up: false, complete: false, negotiating: false };

/** The seconds at which it initiates, when asked once a second. */
function turns(state: object, seconds: number): number[] {
  const progress = new Progress({ initiates: true });
  return Array.from({ length: seconds }, (_, second) => second).filter((second) =>
    progress.shouldInitiate(state, second * 1000),
  );
}

it('initiates at once, and then ever more rarely', () => {
  expect(turns(DOWN, 100)).toEqual([0, 1, 3, 7, 15, 31, 61, 91]);
});

it('gives a negotiation half a minute', () => {
  expect(turns({ ...DOWN, negotiating: true }, 70)).toEqual([0, 30, 60]);
});

it('forgets a failure once the tunnel has been up', () => {
  const progress = new Progress({ initiates: false });
  progress.lastFailure = 'authentication failed';

  expect(progress.tunnelStatus(DOWN)).toEqual({ status: 'DOWN', reason: 'authentication failed' });
  expect(progress.tunnelStatus({ ...DOWN, up: true })).toEqual({ status: 'ACTIVE' });
  expect(progress.tunnelStatus(DOWN).reason).toMatch(/^waiting/);
});
