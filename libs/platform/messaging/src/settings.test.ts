import { Config } from '@deuteron/platform/runtime';
import * as fc from 'fast-check';
import { BusOptions } from './options.js';
import { brokerSettings } from './settings.js';
import { parseTransportUrl } from './transport-url.js';

const settingsOf = (url: string, more = '') =>
  brokerSettings(Config.fromText(`[DEFAULT]\ntransport_url = ${url}\n${more}`), BusOptions);

it('reads back any brokers, accounts and virtual host that were escaped into a URL', async () => {
  const text = fc.string({ unit: 'grapheme', minLength: 1 });
  const broker = fc.record({
    hostname: fc.oneof(fc.domain(), fc.ipV4(), fc.ipV6()),
    port: fc.integer({ min: 1, max: 65535 }),
    username: text,
    password: text,
  });
  const spell = ({ hostname, port, username, password }) =>
    `${encodeURIComponent(username)}:${encodeURIComponent(password)}@${hostname.includes(':') ? `[${hostname}]` : hostname}:${port}`;

  await fc.assert(
    fc.property(fc.array(broker, { minLength: 1, maxLength: 3 }), text, (brokers, vhost) => {
      const url = `rabbit://${brokers.map(spell).join(',')}/${encodeURIComponent(vhost)}`;
      expect(parseTransportUrl(url)).toMatchObject({ brokers, vhost });
    }),
    { seed: 1 },
  );
});

it.each([
  ['rabbit://', { hostname: 'localhost', port: 5672, username: 'guest', password: 'guest' }, '/'],
  ['rabbit://u:p@mq:5672//', { hostname: 'mq' }, '/'],
  ['rabbit://u:p@mq//neutron', { port: 5672 }, '/neutron'],
  ['rabbit://u:a@b:c+100%@mq,/', { username: 'u', password: 'a@b:c+100%' }, '/'],
])('reads %s', (url, broker, vhost) => {
  expect(parseTransportUrl(url)).toMatchObject({ brokers: [broker], vhost });
});

it("lets a URL's query override [oslo_messaging_rabbit]", () => {
  const { addresses, rabbit } = settingsOf(
    'rabbit://u:p@mq/?ssl=0&heartbeat_timeout_threshold=30&kombu_reconnect_delay=2',
    '[oslo_messaging_rabbit]\nssl = true\nrabbit_quorum_queue = true',
  );

  expect(addresses).toMatchObject([{ protocol: 'amqp', heartbeat: 10 }]);
  expect(rabbit.rabbit_quorum_queue).toBe(true);
});

it.each([
  ['kafka://u:hunter2@mq', 'must begin with rabbit://'],
  ['rabbit://u:hunter2/x@mq', '%2F'],
  ['rabbit://u:hunter2@mq,u:hunter2@mq:99999', 'broker 2'],
  ['rabbit://u:hunter2@mq/?SSL=1', 'parameter SSL is not an option'],
  ['rabbit://u:hunter2@mq/?rabbit_use_ssl=1', 'parameter rabbit_use_ssl is not an option'],
  ['rabbit://u:x@mq?hunter2@mq/', 'one of its parameters'],
  ['rabbit://u:hunter2@mq/?ssl=0&ssl=1', 'ssl has two values'],
  ['rabbit://u:hunter2@mq/?ssl=1&ssl_version=SSLv3', 'must be TLSv1_2 or TLSv1_3'],
  ['rabbit://u:hunter2@mq/?ssl=perhaps', 'ssl must be a boolean'],
  ['rabbit://u:hunter2@mq/?ssl=1&ssl_ca_file=/absent.pem', '/absent.pem'],
])('refuses %s by its line, without the password', (url, cause) => {
  expect(() => settingsOf(url)).toThrow(/:2: \[DEFAULT\] transport_url/);
  expect(() => settingsOf(url)).toThrow(cause);
  expect(() => settingsOf(url)).not.toThrow('hunter2');
});
