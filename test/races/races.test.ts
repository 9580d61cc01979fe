// `npm run test:galera` runs the same races on a Galera cluster.
import { crowds } from './crowds.ts';
import { duels } from './duels.ts';
import { Track } from './track.ts';

const track = await Track.start();

describe('30 clients at once', () => crowds(track));
describe('two requests that exclude each other', () => duels(track));
