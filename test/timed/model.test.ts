// Random requests, plugs, outages and kills, in rounds. After each round the cloud must come to rest in the right state.
// The seed fixes every choice, but not the order in which concurrent requests meet.
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, startCloud } from '@deuteron/testing';
import * as checks from './model/checks.ts';
import { chooseFault } from './model/faults.ts';
import { MOVES } from './model/operations.ts';
import { HOSTS, NothingToPick, Play } from './model/play.ts';
import { Random } from './model/random.ts';
import { World } from './model/world.ts';

const { DEUTERON_MODEL_SEED: SEED = '1', DEUTERON_MODEL_SECONDS = '10', DEUTERON_MODEL_LOG } = process.env;
const DURATION_MS = Number(DEUTERON_MODEL_SECONDS) * 1000;
/** A short run would spend most of its time starting a MariaDB and a RabbitMQ to break. */
const BREAKS_ALL_SERVERS = DURATION_MS >= 60_000;
const PLAYERS = 3;
const MOVES_A_TURN = 15;
const QUIET_TURNS = 3;
const ROUNDS_BETWEEN_REBUILDS = 10;
const MOST_FINDINGS = 10;

const DECK = Object.entries(MOVES).flatMap(([name, [weight]]) => Array(weight).fill(name));
const log = (text: string) => DEUTERON_MODEL_LOG && appendFileSync(DEUTERON_MODEL_LOG, `${text}\n`);

it(
  `comes to rest in the right state after random requests and faults, with the seed ${SEED}`,
  async () => {
    await using cloud = await startCloud({
      services: ['api-gateway', 'ovn-translator', 'port-status', 'agent-liveness', 'maintenance'],
      ownMariaDb: BREAKS_ALL_SERVERS,
      ownRabbitMq: BREAKS_ALL_SERVERS,
      // No periodic repair may hide a key that a request forgot, and a short fault is to outlast the timeouts.
      config: { deuteron: { full_repair_interval: 0, stale_repair_interval: 86_400, ovn_timeout: 2, sql_timeout: 2 } },
    });
    const user = cloud.novaUser();
    const world = new World(user);
    const outside = [(await eventually(() => cloud.externalNetwork())).network.id];
    const random = new Random(SEED);
    const players = Array.from(
      { length: PLAYERS },
      (_, n) => new Play(cloud, world, new Random(`${SEED} ${n}`), outside),
    );
    const findings: string[] = [];
    const accepted = new Set<string>();

    async function move(play: Play) {
      const name = play.random.oneOf(DECK);
      try {
        if (await MOVES[name][1](play)) accepted.add(name);
      } catch (error) {
        if (!(error instanceof NothingToPick)) findings.push(`${name}: ${error.stack}`);
        await sleep(0);
      }
    }
    const playWhile = (goesOn: (moves: number) => boolean) =>
      Promise.all(
        players.map(async (play) => {
          for (let moves = 0; goesOn(moves); moves++) await move(play);
        }),
      );
    const playTurn = () => playWhile((moves) => moves < MOVES_A_TURN);

    /** The fault strikes in the middle of requests, and ends in the middle of others. */
    async function playThroughFault() {
      const [{ name, strike }, before, during] = [
        chooseFault(cloud, random),
        random.between(0, 300),
        random.between(0, 3000),
      ];
      let over = false;
      const suffer = async () => {
        await sleep(before);
        world.journal.push(`--- ${name}`);
        await strike(() => sleep(during));
        world.journal.push('--- it is over');
      };
      await Promise.all([playWhile(() => !over), suffer().finally(() => (over = true))]);
    }

    let ports = [];
    async function check() {
      // If this check fails, the next must not judge by a list whose journal is gone.
      const earlier = ports.splice(0);
      const detached = (id) => world.journal.some((line) => line.includes(id) && line.includes('"device_owner":""'));
      await checks.expectNorthboundToMatchSql(cloud);
      await eventually(() => user.networks.list());
      await world.compare();
      ports = await checks.expectStatusesToMatchOvn(cloud, user);
      checks.expectNoAddressTwice(ports);
      await checks.expectNovaToKnow(cloud, user, earlier, detached);
    }

    /** A long run goes on after a finding, from a repaired Northbound. */
    async function step(name: string, action: () => Promise<unknown>) {
      await action();
      // OVN 23.03's ovn-controller can crash over a subport that two chassis claim. On a node, systemd would restart it.
      for (const { controller } of HOSTS.map((host) => cloud.chassis(host))) {
        if (controller.state !== 'crashed') continue;
        world.journal.push(`--- ${controller.name} has crashed`);
        await controller.start();
      }
      const finding = await check().then(
        () => '',
        (error) => error.message,
      );
      const story = [`=== ${name}`, ...world.journal.splice(0), finding].join('\n');
      log(story);
      if (!finding) return;
      findings.push(story);
      await cloud.deuteron('ovn', 'sync', '--apply');
    }
    const rebuild = async () => {
      await checks.expectRebuildToChangeNothing(cloud).catch((error) => {
        findings.push(error.message);
        log(error.message);
      });
    };

    const end = performance.now() + DURATION_MS;
    let rounds = 0;
    do {
      // A restarted translator compares every key, so what requests alone leave behind is checked first.
      rounds++;
      for (let turn = 1; turn <= QUIET_TURNS; turn++) await step(`round ${rounds}, turn ${turn}`, playTurn);
      await step(`round ${rounds}, with a fault`, playThroughFault);
      if (rounds % ROUNDS_BETWEEN_REBUILDS === 0) await step('a rebuild', rebuild);
    } while (performance.now() < end && findings.length < MOST_FINDINGS);
    await step('the last rebuild', rebuild);

    const neverAccepted = Object.keys(MOVES).filter((name) => !accepted.has(name));
    log(`Never accepted: ${neverAccepted.join(', ')}`);
    log(JSON.stringify({ seed: SEED, rounds, ...world.tally, findings: findings.length }));
    if (findings.length > 0) throw new Error(findings.join('\n\n'));
    expect(world.tally.accepted).toBeGreaterThan(0);
  },
  DURATION_MS + 300_000,
);
