import * as fc from 'fast-check';
import { Framer } from './framing.js';

const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: fc.constantFrom('{', '}', '"', '\\', 'é') }));
const { message } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 6 }, text, fc.integer(), fc.array(tie('value'), { maxLength: 3 }), tie('message')),
  message: fc.dictionary(text, tie('value'), { maxKeys: 3, noNullPrototype: true }),
}));
const deepMessage = fc.tuple(message, message).map(([a, b]) => ({ params: [a, { table: { a, b } }] }));

describe('OVSDB framing', () => {
  it.each([
    ['small', undefined],
    ['large', 0],
  ])('finds the same %s messages wherever the stream is cut', async (_size, largeBytes) => {
    const messages = fc.array(fc.oneof(message, deepMessage), { maxLength: 4 });
    const chunkSizes = fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1 });
    await fc.assert(
      fc.property(messages, chunkSizes, fc.constantFrom('', '\r\n'), (sent, sizes, gap) => {
        const stream = Buffer.from(sent.map((one) => JSON.stringify(one)).join(gap));
        const framer = new Framer(largeBytes);
        const received = [];
        for (let at = 0, turn = 0; at < stream.length; turn++) {
          received.push(...framer.push(stream.subarray(at, (at += sizes[turn % sizes.length]))));
        }
        expect(received.map((one) => JSON.stringify(one))).toEqual(sent.map((one) => JSON.stringify(one)));
      }),
      { seed: 7047, numRuns: 200 },
    );
  });

  it('refuses a peer that speaks something else', () => {
    expect(() => new Framer().push(Buffer.from('HTTP/1.1 400 Bad Request'))).toThrow('does not speak OVSDB');
  });
});
