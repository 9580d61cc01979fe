import { randomUUID } from 'node:crypto';
import { currentRequestId } from '@deuteron/platform/runtime';
import { isObject } from 'class-validator';

/** Who a message is sent for, under oslo.context's keys: `user_id`, `project_id`, `roles`, `request_id` and so on. */
export type MessageContext = Readonly<Record<string, unknown>>;
export type Message = Record<string, unknown>;

export const JSON_CONTENT = { contentType: 'application/json', contentEncoding: 'utf-8' } as const;

const CONTEXT_PREFIX = '_context_';

export function newId(): string {
  return randomUUID().replaceAll('-', '');
}

export function toEnvelope(message: Message): Buffer {
  return Buffer.from(JSON.stringify({ 'oslo.version': '2.0', 'oslo.message': JSON.stringify(message) }));
}

/** Reads a message with or without its envelope. Errors quote none of it, since it may hold a token. */
export function fromEnvelope(content: Buffer): Message {
  const outer = parseObject(content.toString());
  const { 'oslo.version': version, 'oslo.message': inner } = outer;
  if (version === undefined || inner === undefined) return outer;
  if (version !== '2.0' || typeof inner !== 'string') throw new SyntaxError('its envelope is not of version 2.0');
  return parseObject(inner);
}

export function parseObject(text: string): Message {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new SyntaxError('it is not JSON');
  }
  if (!isObject<Message>(value)) throw new SyntaxError('it is not a JSON object');
  return value;
}

/** Completes an outgoing message with its unique id, its context and the current request's id. */
export function addContext(message: Message, context: MessageContext = {}): Message {
  message._unique_id = newId();
  for (const [key, value] of Object.entries(context)) message[CONTEXT_PREFIX + key] = value;
  message._context_request_id ??= currentRequestId();
  return message;
}

export function contextOf(message: Message): MessageContext {
  const entries = Object.entries(message).filter(([key]) => key.startsWith(CONTEXT_PREFIX));
  return Object.fromEntries(entries.map(([key, value]) => [key.slice(CONTEXT_PREFIX.length), value]));
}
