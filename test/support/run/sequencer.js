import Sequencer from '@jest/test-sequencer';

/** Files that take about a minute or more. */
const LONG = /\/test\/.*\/(chart|cost|diagnosis|every-route|large|packets|start|takeover|tunnel)\b/;

const rank = ({ path }) => (LONG.test(path) ? 0 : /\/(apps|libs|tools)\//.test(path) ? 2 : 1);

/** Long scenarios go first and unit tests last, so that the workers end together. A clean checkout has no timings to go by. */
export default class extends Sequencer {
  sort(tests) {
    return super.sort(tests).toSorted((a, b) => rank(a) - rank(b));
  }
}
