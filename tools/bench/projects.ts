import { randomBytes, randomUUID } from 'node:crypto';
import { Api, ApiError } from './api.js';
import type { Cleanup } from './cleanup.js';
import { NAME, Skipped, type Fixtures } from './fixtures.js';
import { repeat } from './measure.js';
import type { Progress } from './progress.js';
import type { Settings } from './settings.js';

const CLIENTS = 4;

export interface Project {
  id: string;
  /** Signed in as the project's one member. */
  api: Api;
  networkId: string;
}

type Member = Omit<Project, 'networkId'>;

/** A project for each client, with a user and a network of its own. */
export class Projects {
  private made?: Promise<Project[]>;

  constructor(
    private readonly admin: Api,
    private readonly fixtures: Fixtures,
    private readonly settings: Settings,
    private readonly progress: Progress,
    private readonly stop: AbortSignal,
    private readonly afterRun: Cleanup,
  ) {}

  /** Gives each client its project. The projects last for the run, and their ports until `cleanup`. */
  async byClient(cleanup: Cleanup): Promise<(client: number) => Project> {
    const projects = await (this.made ??= this.createAll());
    for (const { networkId } of projects) {
      cleanup.defer(`the ports of networks/${networkId}`, () => this.fixtures.removePorts(networkId));
    }
    return (client) => {
      const project = projects[client];
      if (!project) throw new Error(`client ${client} has no project`);
      return project;
    };
  }

  private async createAll(): Promise<Project[]> {
    const { clients: count } = this.settings;
    const keystone = this.admin.keystone();
    if (keystone) this.afterRun.defer('the connections to Keystone', () => keystone.close());
    const projects: Project[] = [];
    const createOne = async (index: number) => {
      this.progress.show(`preparing projects, ${index} of ${count}`);
      const { id, api } = keystone ? await this.register(keystone).catch(skipIfForbidden) : this.unregistered();
      this.afterRun.defer(`the connections of project ${id}`, () => api.close());
      this.afterRun.defer(`the default security group of project ${id}`, () => this.removeGroups(id));
      projects.push({ id, api, networkId: (await this.fixtures.network(this.afterRun, NAME, api)).id });
    };
    await repeat({ count, seconds: Infinity, clients: CLIENTS }, createOne, this.stop);
    this.stop.throwIfAborted();
    return projects;
  }

  private async register(keystone: Api): Promise<Member> {
    const create = async (collection: string, attributes: object) => {
      const { id } = await keystone.create(collection, attributes);
      this.afterRun.defer(`${collection}/${id}`, () => keystone.delete(collection, id));
      return id;
    };
    const [role] = await keystone.list('roles', 'name=member');
    if (!role) throw new Skipped('Keystone has no role "member"');
    const name = `${NAME}-${randomBytes(4).toString('hex')}`;
    const password = `Aa1-${randomUUID()}`;
    const project = await create('projects', { name });
    const user = await create('users', { name, password });
    await keystone.send('PUT', `projects/${project}/users/${user}/roles/${role.id}`);
    const credentials = { OS_AUTH_TYPE: 'password', OS_USER_ID: user, OS_PASSWORD: password };
    const scope = { OS_PROJECT_ID: project, OS_SYSTEM_SCOPE: '', OS_TRUST_ID: '' };
    return { id: project, api: new Api(this.settings.url, { ...process.env, ...credentials, ...scope }) };
  }

  /** Without Keystone, a server believes the headers. */
  private unregistered(): Member {
    const id = randomBytes(16).toString('hex');
    const headers = { 'x-project-id': id, 'x-user-id': id, 'x-roles': 'member,reader' };
    return { id, api: new Api(this.settings.url, process.env, headers) };
  }

  private async removeGroups(project: string): Promise<void> {
    const groups = await this.admin.list('security-groups', `project_id=${project}&fields=id`);
    for (const { id } of groups) await this.admin.delete('security-groups', id);
  }
}

function skipIfForbidden(error: unknown): never {
  if (error instanceof ApiError && error.status === 403) throw new Skipped('this user cannot create Keystone projects');
  throw error;
}
