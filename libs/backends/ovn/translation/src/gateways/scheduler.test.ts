import * as fc from 'fast-check';
import { MAX_MEMBERS } from '../chassis/groups.js';
import { rolesOf, isSettled, Scheduler, soleHostOf } from './scheduler.js';

const NAMES = [...'abcdefgh'];
const someNames = fc.shuffledSubarray(NAMES, { minLength: 1 });
const unzoned = (names) => names.map((name) => ({ name, zones: [] }));
const namesOf = (members) => members.map(({ chassis_name }) => chassis_name);
const schedule = (members, candidates, excluded = [], away = []) =>
  new Scheduler(() => 0).schedule({ members, candidates, excluded, away }, 'router');

/** Schedules routers in batches of the given sizes, each batch seeing what the earlier ones stored. */
function cloudOf(candidates, batches: number[]) {
  const groups = [];
  for (const size of batches) {
    const stored = Map.groupBy(groups.flatMap(rolesOf), (role) => role);
    const scheduler = new Scheduler((role) => stored.get(role)?.length ?? 0);
    for (let index = 0; index < size; index++)
      groups.push(scheduler.schedule({ members: [], candidates, excluded: [], away: [] }, String(groups.length)));
  }
  return groups;
}

function spread(names, chosen) {
  const counts = names.map((name) => chosen.filter((each) => each === name).length);
  return Math.max(...counts) - Math.min(...counts);
}

it('keeps valid members in order, and fills only the gaps', async () => {
  await fc.assert(
    fc.property(someNames, someNames, (before, after) => {
      const first = schedule([], unzoned(before));
      const second = schedule(first, unzoned(after));

      const survivors = namesOf(first).filter((name) => after.includes(name));
      expect(namesOf(second).slice(0, survivors.length)).toEqual(survivors);
      expect(after).toEqual(expect.arrayContaining(namesOf(second)));
      expect(new Set(namesOf(second)).size).toBe(Math.min(after.length, MAX_MEMBERS));
      expect(second.every(({ priority }, rank) => priority > (second[rank + 1]?.priority ?? 0))).toBe(true);
      expect(isSettled({ members: second, candidates: unzoned(after.toReversed()), excluded: [], away: [] })).toBe(
        true,
      );
    }),
    { seed: 1 },
  );
});

it('shares out hosts and standbys evenly, however the routers are batched', async () => {
  const batches = fc.array(fc.integer({ min: 1, max: 20 }), { minLength: 1, maxLength: 6 });
  await fc.assert(
    fc.property(fc.shuffledSubarray(NAMES, { minLength: 2 }), batches, (names, sizes) => {
      const orders = cloudOf(unzoned(names), sizes).map(namesOf);

      expect(
        spread(
          names,
          orders.map(([host]) => host),
        ),
      ).toBeLessThanOrEqual(1);
      for (const failed of names) {
        const takers = orders.filter(([host]) => host === failed).map(([, standby]) => standby);
        expect(
          spread(
            names.filter((name) => name !== failed),
            takers,
          ),
        ).toBeLessThanOrEqual(1);
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});

it('uses every zone before it uses one again', async () => {
  await fc.assert(
    fc.property(fc.array(fc.constantFrom('x', 'y', 'z'), { minLength: 1, maxLength: NAMES.length }), (zones) => {
      const candidates = zones.map((zone, index) => ({ name: NAMES[index], zones: [zone] }));
      const distinct = new Set(zones).size;

      for (const members of cloudOf(candidates, [6])) {
        const leading = namesOf(members).slice(0, distinct);
        expect(new Set(leading.map((name) => zones[NAMES.indexOf(name)])).size).toBe(distinct);
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});

it("keeps an administrator's priorities, and adds below them", () => {
  const members = [
    { chassis_name: 'b', priority: 100 },
    { chassis_name: 'a', priority: 50 },
  ];
  expect(schedule(members, unzoned(['a', 'b', 'c']))).toEqual([...members, { chassis_name: 'c', priority: 49 }]);
});

it('leaves the place of an excluded chassis empty', () => {
  const [removed, ...rest] = schedule([], unzoned(NAMES));
  expect(schedule(rest, unzoned(NAMES), [removed.chassis_name])).toEqual(rest);
});

it('remembers the order while there is no candidate at all', () => {
  const members = schedule([], unzoned(NAMES));
  expect(schedule(members, [])).toEqual(members);
});

it('keeps places however chassis come and go, and always has a host if a chassis is there', async () => {
  await fc.assert(
    fc.property(someNames, fc.boolean(), fc.array(fc.nat(255), { size: 'medium' }), (all, excludes, masks) => {
      const excluded = excludes ? all.slice(1, 2) : [];
      const first = schedule([], unzoned(all), excluded);
      let members = first;

      for (const mask of masks) {
        const present = all.filter((_, index) => mask & (1 << index));
        const hosting = { candidates: unzoned(present), excluded, away: all.filter((name) => !present.includes(name)) };
        members = schedule(members, hosting.candidates, excluded, hosting.away);

        expect(members.filter(({ isStandIn }) => !isStandIn)).toEqual(first);
        expect(isSettled({ ...hosting, members })).toBe(true);
        if (present.some((name) => !excluded.includes(name)))
          expect(present).toContain(soleHostOf({ ...hosting, members }));
      }
      expect(schedule(members, unzoned(all), excluded)).toEqual(first);
    }),
    { seed: 1 },
  );
});

it('leaves a gateway on its stand-in when its own chassis stay away', () => {
  const own = [...'abcde'];
  const lent = schedule(schedule([], unzoned(own)), unzoned(['g']), [], own);
  expect(lent.at(-1)).toEqual({ chassis_name: 'g', priority: 0, isStandIn: true });
  expect(schedule(lent, unzoned([...'fgh']), [], own)).toEqual(lent);

  const settled = schedule(lent, unzoned([...'fgh']));

  expect(settled).toHaveLength(3);
  expect(settled[0]).toEqual({ chassis_name: 'g', priority: 3 });
});

it('moves a gateway to any candidate, with the same priorities and at most one new member', async () => {
  await fc.assert(
    fc.property(someNames, fc.nat(), (names, pick) => {
      const hosting = { members: schedule([], unzoned(names)), candidates: unzoned(names), excluded: [], away: [] };
      const host = names[pick % names.length];

      const members = new Scheduler(() => 0).move(hosting, host, 'router');

      expect(members[0].chassis_name).toBe(host);
      expect(namesOf(hosting.members)).toEqual(expect.arrayContaining(namesOf(members).slice(1)));
      expect(new Set(namesOf(members)).size).toBe(hosting.members.length);
      expect(members.map(({ priority }) => priority)).toEqual(hosting.members.map(({ priority }) => priority));
    }),
    { seed: 1 },
  );
});
