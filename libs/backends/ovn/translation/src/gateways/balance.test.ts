import * as fc from 'fast-check';
import { balance, loadsOf } from './balance.js';

const gatewaysOf = (specs) =>
  specs.map(({ choices, mustStay = false }, index) => ({
    routerId: String(index),
    host: choices[0],
    standbys: choices.slice(1, 5),
    choices: mustStay ? [] : choices,
  }));
const clouds = (names: string, maxLength: number) =>
  fc
    .array(
      fc.record({
        choices: fc.shuffledSubarray([...names], { minLength: 1 }),
        mustStay: fc.constantFrom(false, false, false, true),
      }),
      { maxLength, size: 'max' },
    )
    .map(gatewaysOf);

const hostsAfter = (gateways, moves) =>
  gateways.map(({ routerId, host }) => moves.find(({ router_id }) => router_id === routerId)?.to ?? host);
/** The sum of squares is least for the most even spread. */
const unevenness = (hosts) => [...loadsOf(hosts).values()].reduce((sum, load) => sum + load ** 2, 0);
const everyPlacement = (gateways) =>
  gateways.reduce(
    (placements, { host, choices }) =>
      placements.flatMap((hosts) => (choices.length > 0 ? choices : [host]).map((choice) => [...hosts, choice])),
    [[]],
  );

it('finds as even a spread as trying every placement does, in as few moves', async () => {
  await fc.assert(
    fc.property(clouds('abcd', 8), (gateways) => {
      const scoreOf = (hosts) =>
        100 * unevenness(hosts) + hosts.filter((host, index) => host !== gateways[index].host).length;
      const best = everyPlacement(gateways).reduce((least, hosts) => Math.min(least, scoreOf(hosts)), Infinity);

      expect(scoreOf(hostsAfter(gateways, balance(gateways)))).toBe(best);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it('moves a gateway once, only to one of its choices, and has nothing left to do afterwards', async () => {
  await fc.assert(
    fc.property(clouds('abcdefgh', 80), (gateways) => {
      const moves = balance(gateways);

      expect(new Set(moves.map(({ router_id }) => router_id)).size).toBe(moves.length);
      for (const { router_id, from, to } of moves) {
        const { host, choices } = gateways[router_id];
        expect(from).toBe(host);
        expect(choices.filter((name) => name !== host)).toContain(to);
      }
      const hosts = hostsAfter(gateways, moves);
      expect(balance(gateways.map((gateway, index) => ({ ...gateway, host: hosts[index] })))).toEqual([]);
    }),
    { seed: 1 },
  );
});

it('passes load along a chain where no direct move helps', () => {
  const gateways = gatewaysOf(['ab', 'ab', 'bc'].map((names) => ({ choices: [...names] })));

  expect(hostsAfter(gateways, balance(gateways)).sort()).toEqual(['a', 'b', 'c']);
});

it('prefers a gateway that has the empty chassis as its first standby', () => {
  const gateways = gatewaysOf(['acb', 'abc', 'cab'].map((names) => ({ choices: [...names] })));

  expect(balance(gateways)).toEqual([{ router_id: '1', from: 'a', to: 'b' }]);
});

it('spreads 5,000 gateways from one chassis over 50', () => {
  const choices = Array.from({ length: 50 }, (_, index) => `chassis${index}`);

  const moves = balance(gatewaysOf(Array.from({ length: 5000 }, () => ({ choices }))));

  expect([...loadsOf(moves.map(({ to }) => to)).values()]).toEqual(Array(49).fill(100));
});
