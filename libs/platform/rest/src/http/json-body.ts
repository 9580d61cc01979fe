import { messageOf } from '@deuteron/platform/runtime';
import { HTTPBadRequest } from '../errors.js';

function nestsDeeper(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((member) => nestsDeeper(member, depth - 1));
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new HTTPBadRequest(`The body is not valid JSON: ${messageOf(error).toWellFormed()}.`);
  }
}

export function parseJsonBody(raw: unknown, maxDepth: number): unknown {
  // trim() also drops the byte order mark that some editors save.
  const text = typeof raw === 'string' ? raw.trim() : '';
  const body = text === '' ? undefined : parse(text);
  if (nestsDeeper(body, maxDepth)) throw new HTTPBadRequest(`The body nests deeper than ${maxDepth} levels.`);
  return body;
}
