import { ApiError, BadRequest } from '../errors.js';
import type { Item } from './definition.js';

const PREFIX = 'revision_number=';

/** The revision that an `If-Match` header asks for. Other entity tags mean nothing here. */
export function expectedRevision(header: string | undefined): number | undefined {
  const tags = (header ?? '').split(',').map((tag) => tag.trim().replace(/^"(.*)"$/, '$1'));
  const [wanted, ...more] = tags.filter((tag) => tag.startsWith(PREFIX)).map((tag) => tag.slice(PREFIX.length));
  if (wanted === undefined) return undefined;
  if (more.length > 0 || !/^-?\d+$/.test(wanted)) throw new BadRequest(`If-Match must hold one ${PREFIX}<integer>.`);
  return Number(wanted);
}

/** `locked` was read after its lock, which raised its revision by one. */
export function checkRevision(locked: Item, expected: number | undefined): void {
  if (expected === undefined || typeof locked.revision_number !== 'number') return;
  const actual = locked.revision_number - 1;
  if (actual !== expected) {
    throw new ApiError(
      412,
      'RevisionNumberConstraintFailed',
      `If-Match asks for revision ${expected}, but the object is at ${actual}: read it again.`,
    );
  }
}
