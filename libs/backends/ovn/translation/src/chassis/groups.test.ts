import * as fc from 'fast-check';
import { chooseMembers, MAX_MEMBERS } from './groups.js';

const CHASSIS = [...'abcdefgh'];
const someChassis = fc.shuffledSubarray(CHASSIS);
const namesOf = (members) => members.map(({ chassis_name }) => chassis_name);

it('fills only the gaps when the candidates change', async () => {
  await fc.assert(
    fc.property(someChassis, someChassis, fc.uuid(), (before, after, seed) => {
      const first = chooseMembers([], before, seed);
      const second = chooseMembers(first, after, seed);

      const survivors = namesOf(first).filter((name) => after.includes(name));
      expect(namesOf(second).slice(0, survivors.length)).toEqual(survivors);
      expect(after).toEqual(expect.arrayContaining(namesOf(second)));
      expect(new Set(namesOf(second)).size).toBe(Math.min(after.length, MAX_MEMBERS));
      expect(second.every(({ priority }, index) => index === 0 || priority < second[index - 1].priority)).toBe(true);
      expect(chooseMembers(second, after.toReversed(), seed)).toEqual(second);
    }),
    { seed: 1 },
  );
});

it('leaves the priorities of a complete group as they are', () => {
  const members = [
    { chassis_name: 'b', priority: 2 },
    { chassis_name: 'a', priority: 1 },
  ];
  expect(chooseMembers(members, ['a', 'b'], 'seed')).toEqual(members);
});

it('spreads groups over the chassis', () => {
  const tops = Array.from({ length: 100 }, (_, seed) => chooseMembers([], CHASSIS, String(seed))[0].chassis_name);
  expect(new Set(tops).size).toBe(CHASSIS.length);
});

it('keeps places however chassis come and go, and has a member that is there if any chassis is', async () => {
  await fc.assert(
    fc.property(fc.array(someChassis), fc.uuid(), (steps, seed) => {
      const first = chooseMembers([], CHASSIS, seed);
      let members = first;

      for (const present of steps) {
        const away = CHASSIS.filter((name) => !present.includes(name));
        members = chooseMembers(members, present, seed, away);

        expect(members.slice(0, MAX_MEMBERS)).toEqual(first);
        expect(namesOf(members).some((name) => present.includes(name))).toBe(present.length > 0);
        expect(chooseMembers(members, present, seed, away)).toEqual(members);
      }
      expect(chooseMembers(members, CHASSIS, seed)).toEqual(first);
    }),
    { seed: 1 },
  );
});
