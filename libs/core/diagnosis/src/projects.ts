import { selectFrom } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { KEYSTONE, ServiceSession } from '@deuteron/platform/identity';
import type { Config } from '@deuteron/platform/runtime';
import { Unanswerable } from './lookup.js';

const MOST_LISTED = 20;

async function projectsInUse(session: Session): Promise<string[]> {
  const rows = await session.rows(
    selectFrom('networks')
      .select('project_id')
      .union(selectFrom('routers').select('project_id'))
      .union(selectFrom('ports').select('project_id'))
      .union(selectFrom('floatingips').select('project_id'))
      .orderBy('project_id'),
  );
  return rows.flatMap(({ project_id }) => project_id || []);
}

/** Only Keystone knows the names of projects. */
async function projectsNamed(config: Config, name: string): Promise<{ id: string; name: string }[]> {
  const keystone = new ServiceSession(config, KEYSTONE);
  if (!keystone.configured) return [];
  const { status, body } = await keystone.request('GET', `/projects?${new URLSearchParams({ name }).toString()}`);
  if (status !== 200)
    throw new Unanswerable(`Keystone answered ${status} when asked for the project '${name}'. Give its id instead.`);
  return (body as { projects: { id: string; name: string }[] }).projects.map(({ id, name }) => ({ id, name }));
}

/** The id of the project with this id or name. With neither, that of the only project there is. */
export async function lookUpProject(config: Config, session: Session, text: string | undefined): Promise<string> {
  const inUse = await projectsInUse(session);
  if (text !== undefined && inUse.includes(text)) return text;
  const all = inUse.map((id) => ({ id }));
  const [match, ...others] = text === undefined ? all : await projectsNamed(config, text);
  if (match && others.length === 0) return match.id;
  if (text === undefined)
    throw new Unanswerable(
      match ? 'name one of the projects.' : 'no project has anything yet.',
      all.slice(0, MOST_LISTED),
    );
  if (match) throw new Unanswerable(`more than one project is named '${text}'. Give an id.`, [match, ...others]);
  throw new Unanswerable(`no project has the name '${text}', and nothing belongs to a project of that id.`);
}
