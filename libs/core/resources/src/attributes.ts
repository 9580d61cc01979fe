import {
  int,
  Invalid,
  list,
  name,
  nullable,
  quoted,
  text,
  timestamp,
  unicodeText,
  uuid,
  type Type,
} from '@deuteron/platform/rest';
import { isISO8601 } from 'class-validator';

/** Filters by the moment that a client names in ISO 8601; without a zone it is UTC. */
const moment: Type<string> = {
  ...timestamp(),
  fromQuery(value) {
    const date = new Date(/T.*(Z|[+-]\d\d:?\d\d)$/.test(value) ? value : `${value.replace(' ', 'T')}Z`);
    if (!isISO8601(value) || Number.isNaN(date.getTime()))
      throw new Invalid(`is not an ISO 8601 time: ${quoted(value)}`, 'InvalidInput');
    return date.toISOString().slice(0, 19).replace('T', ' ');
  },
};

export const idAttribute = { id: { type: uuid(), filter: true, sort: true } } as const;

/** A create that names no project gets the caller's. */
export const ownedAttributes = {
  ...idAttribute,
  project_id: { type: text(), view: nullable(text()), create: 'required', filter: true, sort: true },
} as const;

export const nameAttribute = {
  name: { type: name(), view: nullable(text()), create: { default: '' }, update: true, filter: true, sort: true },
} as const;

export const standardAttributes = {
  description: {
    type: text(),
    view: nullable(text()),
    create: { default: '' },
    update: true,
    filter: true,
    sort: true,
  },
  revision_number: { type: int(), filter: true, sort: true },
  created_at: { type: nullable(moment), filter: true, sort: true },
  updated_at: { type: nullable(moment), filter: true, sort: true },
} as const;

export const tagList = list(unicodeText(), { unique: true });

/** With `tagRules` among its rules, a resource that has this attribute also gets the routes under `/tags`. */
export const tagsAttribute = { tags: { type: tagList } } as const;

/** The `filters` of a resource with standard attributes, and of one with tags too. */
const tagFilter = { ...text(), reveals: 'tags' };

export const standardFilters = { changed_since: { ...moment, reveals: 'updated_at' } };
export const taggedFilters = {
  ...standardFilters,
  tags: tagFilter,
  'tags-any': tagFilter,
  'not-tags': tagFilter,
  'not-tags-any': tagFilter,
};
