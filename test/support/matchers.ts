import { ApiError, Reply } from './api.ts';

function toFailWith(received: unknown, status: number, type?: string, message?: string | RegExp) {
  const reply = received instanceof ApiError ? received.reply : received;
  if (!(reply instanceof Reply))
    throw new Error(`Expected an answer of the API, but got ${String(received)}`, { cause: received });

  const error = reply.body?.NeutronError;
  const says = (text = '') => (message instanceof RegExp ? message.test(text) : text.includes(message ?? ''));
  const pass = reply.status === status && (type === undefined || error?.type === type) && says(error?.message);
  const wanted = [status, type, message].filter(Boolean).join(' ');
  return {
    pass,
    message: () => `Expected ${pass ? 'other than ' : ''}${wanted}\nReceived ${reply.status} ${reply.text}`,
  };
}

/** Both take a reply, or through `rejects` the error of a collection's method. */
export const matchers = {
  toFailWith,
  toHaveStatus: (received: unknown, status: number) => toFailWith(received, status),
};
