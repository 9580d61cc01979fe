import { isOutage, ServiceFailed } from '@deuteron/platform/identity';
import { sendEvents } from './nova-events.js';
import { NOVA_PEER } from './nova-relay.js';

const plugged = (server_uuid, tag = 'port') => ({ name: 'network-vif-plugged', server_uuid, tag });

/** Answers each request with the status that `statusFor` gives its events. */
function novaThatAnswers(statusFor) {
  const accepted = [];
  const request = async (_method, _path, { body: { events } }) => {
    const status = statusFor(events);
    if (status === 500) throw new ServiceFailed('Nova', 'it answered 500');
    if (status === 200) accepted.push(events);
    const bodies = { 200: { events: events.map((event) => ({ ...event, code: 200 })) }, 400: { badRequest: {} } };
    return { status, body: bodies[status] ?? {} };
  };
  return { accepted, request };
}

describe("Nova's events", () => {
  it('go in order, in requests that Nova has room for', async () => {
    const nova = novaThatAnswers((events) => (JSON.stringify({ events }).length < 114_688 ? 200 : 413));
    const events = Array.from({ length: NOVA_PEER.itemsPerKey }, () =>
      plugged(crypto.randomUUID(), crypto.randomUUID()),
    );
    await sendEvents(nova, events);
    expect(nova.accepted.flat()).toEqual(events);
  });

  it('are done with when Nova says that they are malformed', async () => {
    await expect(
      sendEvents(
        novaThatAnswers(() => 400),
        [plugged('bad')],
      ),
    ).resolves.toBeUndefined();
  });

  it.each([
    [404, { itemNotFound: { code: 404 } }],
    [302, undefined],
    [300, { choices: [] }],
    [200, '<html>Sign in</html>'],
    [200, { events: [] }],
    [400, 'The plain HTTP request was sent to an HTTPS port'],
  ])('are kept when a wrong endpoint answers %i with %j', async (status, body) => {
    const wrong = { request: async () => ({ status, body }) };
    await expect(sendEvents(wrong, [plugged('one')])).rejects.toThrow(/check its endpoint/);
  });

  it('are done with when Nova knows none of their servers', async () => {
    const nova = { request: async () => ({ status: 207, body: { events: [{ ...plugged('gone'), code: 404 }] } }) };
    await expect(sendEvents(nova, [plugged('gone')])).resolves.toBeUndefined();
  });

  it.each([
    [403, true],
    [500, false],
  ])('are kept when Nova answers %i, and that it is an outage is %s', async (status, outage) => {
    const nova = novaThatAnswers(() => status);
    expect(await sendEvents(nova, [plugged('one')]).catch(isOutage)).toBe(outage);
  });
});
