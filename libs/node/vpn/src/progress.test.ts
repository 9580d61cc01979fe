import { Progress } from './progress.js';

const DOWN = { up: false, complete: false, negotiating: false };

/** The seconds at which it initiates, when asked once a second. */
function turns(state: object, seconds: number): number[] {
  const progress = new Progress({ initiates: true });
  return Array.from({ length: seconds }, (_, second) => second).filter((second) =>
    progress.takeTurn(state, second * 1000),
  );
}

it('initiates at once, and then ever more rarely', () => {
  expect(turns(DOWN, 100)).toEqual([0, 1, 3, 7, 15, 31, 61, 91]);
});

it('gives a negotiation half a minute', () => {
  expect(turns({ ...DOWN, negotiating: true }, 70)).toEqual([0, 30, 60]);
});

it('forgets a trouble once the tunnel has been up', () => {
  const progress = new Progress({ initiates: false });
  progress.trouble = 'authentication failed';

  expect(progress.verdict(DOWN)).toEqual({ status: 'DOWN', reason: 'authentication failed' });
  expect(progress.verdict({ ...DOWN, up: true })).toEqual({ status: 'ACTIVE' });
  expect(progress.verdict(DOWN).reason).toMatch(/^waiting/);
});
