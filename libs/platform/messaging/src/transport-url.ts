import { unescape } from 'node:querystring';

export interface BrokerAddress {
  hostname: string;
  port: number;
  username: string;
  password: string;
}

export interface TransportUrl {
  brokers: BrokerAddress[];
  vhost: string;
  query: URLSearchParams;
}

const URL_PARTS = /^(?<scheme>[a-z][a-z0-9+.-]*):\/\/(?<hosts>[^/?]*)(?:\/(?<vhost>[^?]*))?(?:\?(?<query>.*))?$/i;
const HOST_AND_PORT = /^(?:\[(?<ipv6>[^\]]+)\]|(?<name>[^:[\]\s]+))(?::(?<port>\d{1,5}))?$/;

/**
 * Reads `rabbit://user:password@one:5672,user:password@two/vhost?ssl=1`, which no standard URL parser accepts.
 * Errors quote nothing from the text, since a misplaced character can put a password in any part of it.
 */
export function parseTransportUrl(text: string): TransportUrl {
  const { scheme, hosts = '', vhost = '', query } = URL_PARTS.exec(text.trim())?.groups ?? {};
  if (scheme === undefined || !['rabbit', 'kombu'].includes(scheme.toLowerCase())) {
    throw new SyntaxError('it must begin with rabbit://, as RabbitMQ is the only supported broker');
  }
  const entries = hosts.split(',').filter((entry) => entry.trim() !== '');
  return {
    brokers: (entries.length > 0 ? entries : ['localhost']).map(parseBroker),
    vhost: unescape(vhost) || '/',
    query: new URLSearchParams(query),
  };
}

function parseBroker(entry: string, index: number): BrokerAddress {
  const at = entry.lastIndexOf('@');
  const { ipv6, name, port = '5672' } = HOST_AND_PORT.exec(entry.slice(at + 1).trim())?.groups ?? {};
  const hostname = ipv6 ?? name;
  if (hostname === undefined || Number(port) < 1 || Number(port) > 65535) {
    throw new SyntaxError(
      `broker ${index + 1} is not of the form user:password@host:port (write "/", "," and "?" in a password as %2F, %2C and %3F)`,
    );
  }
  const [username = '', ...password] = (at < 0 ? 'guest:guest' : entry.slice(0, at).trimStart()).split(':');
  return { hostname, port: Number(port), username: unescape(username), password: unescape(password.join(':')) };
}
