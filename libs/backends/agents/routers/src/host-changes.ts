import { tellAgents } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { Injectable } from '@nestjs/common';
import type { HostedRouter } from './modes.js';
import { RouterHosts } from './router-hosts.js';

declare module '@deuteron/model' {
  interface AgentEvents {
    /** A router may have come to this host, or left it. */
    router_host: { host: string };
  }
}

/** Tells the hosts that a write brings a router to or takes it from. */
@Injectable()
export class HostChanges {
  constructor(private readonly hosts: RouterHosts) {}

  /** The routers that share a network with a distributed one follow it, so their hosts are compared too. */
  async following<T>(tx: Transaction, router: HostedRouter, write: () => Promise<T>): Promise<T> {
    const before = await this.hosts.hostsOf(tx, await this.#affected(tx, router.id, router.distributed));
    const result = await write();
    const affected = await this.#affected(tx, router.id, true);
    const after = await this.hosts.hostsOf(tx, [...new Set([...before.keys(), ...affected])]);
    for (const [id, agents] of after) {
      const now = new Set(agents.map(({ host }) => host));
      const formerly = new Set(before.get(id)?.map(({ host }) => host));
      for (const host of now.symmetricDifference(formerly)) tellAgents(tx, { event: 'router_host', about: id, host });
    }
    return result;
  }

  async #affected(tx: Transaction, routerId: string, distributed: boolean): Promise<string[]> {
    return [routerId, ...(distributed ? await this.hosts.neighboursOf(tx, routerId) : [])];
  }
}
