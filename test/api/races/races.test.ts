// `npm run test:galera` runs the same races on a Galera cluster.
import { concurrentClients } from './concurrent-clients.ts';
import { conflicts } from './conflicts.ts';
import { Racers } from './racers.ts';

const racers = await Racers.start();

describe('30 clients at once', () => concurrentClients(racers));
describe('two requests that exclude each other', () => conflicts(racers));
