import { Absences } from './absences.js';

const GRACE_S = 3;
const rows = (uuidsByName = {}) => new Map<string, string>(Object.entries(uuidsByName));
/** How many times a grace period ends in that time. */
const pass = (absences, seconds, alsoForUnseen = true) =>
  Array.from({ length: seconds }, () => absences.passSecond({ alsoForUnseen })).filter(Boolean).length;

function longRunning(uuidsByName, graceSeconds = GRACE_S) {
  const absences = new Absences(graceSeconds);
  absences.update(rows(uuidsByName));
  pass(absences, 100);
  return absences;
}

it('waits the whole grace period each time that a chassis leaves, and says once that it has ended', () => {
  const absences = longRunning({ a: 'row1' });
  expect(absences.awaits('a')).toBe(false);

  for (const row of ['row2', 'row3']) {
    absences.update(rows());
    expect(pass(absences, GRACE_S)).toBe(0);
    expect(absences.awaits('a')).toBe(true);
    absences.update(rows({ a: row }));
  }
  absences.update(rows());

  expect(pass(absences, GRACE_S + 1)).toBe(1);
  expect(absences.awaits('a')).toBe(false);
  expect(pass(absences, 100)).toBe(0);
});

it('waits for a chassis that was missing at the start, for as long as its time is held', () => {
  const absences = new Absences(GRACE_S);

  expect(pass(absences, 100, false) + pass(absences, GRACE_S)).toBe(0);
  expect(absences.awaits('a')).toBe(true);

  expect(pass(absences, 1)).toBe(1);
  expect(absences.awaits('a')).toBe(false);
});

it('does not wait for a deleted chassis, whether it hears of that before or after the row goes', () => {
  const absences = longRunning({ early: 'row1', late: 'row2', back: 'row3' });

  absences.release('early', 'row1');
  absences.update(rows({ back: 'row4' }));
  absences.release('late', 'row2');
  absences.release('back', 'row3');
  absences.update(rows());

  expect(['early', 'late', 'back'].filter((name) => absences.awaits(name))).toEqual(['back']);
});

it('waits for nobody without a grace period', () => {
  const absences = new Absences(0);
  absences.update(rows({ a: 'row1' }));
  absences.update(rows());

  expect(['a', 'unseen'].filter((name) => absences.awaits(name))).toEqual([]);
});
