import { isDeepStrictEqual } from 'node:util';
import { DESIGNATE, ExternalDnsOptions } from '@deuteron/bus';
import { fillKeywords } from '@deuteron/core/resources';
import type { Transaction } from '@deuteron/platform/database';
import { Caller, Features, type Viewer } from '@deuteron/platform/rest';
import { Config, createLogger } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';

const log = createLogger('dns');

/** What external DNS shows of a port or a floating IP. */
export interface Publication {
  readonly holder: `${'port' | 'floating IP'} ${string}`;
  readonly project_id: string | null;
  readonly name: string;
  readonly domain: string;
  readonly addresses: string[];
  /** Addresses that it has and does not show, but may have shown under earlier settings. */
  readonly hidden?: string[];
}

/** Commits changes to external DNS with the transaction that causes them. */
@Injectable()
export class ExternalDns {
  readonly enabled: boolean;

  constructor(
    config: Config,
    private readonly features: Features,
  ) {
    this.enabled = config.get(ExternalDnsOptions).external_dns_driver !== '';
  }

  /** The zone that a `dns_domain` means for this caller. Empty if its keywords do not come to a domain name. */
  zoneOf(domain: string, viewer: Viewer): string {
    const fills = viewer instanceof Caller && this.features.has('dns-integration-domain-keywords');
    const zone = fillKeywords(domain, fills ? viewer.context : {});
    if (zone === undefined) log.warn(`nothing is published under ${domain}: its keywords do not make a domain name`);
    return zone ?? '';
  }

  /** `actor` is whoever asked for the change. Without a caller, only the rights of the object's project apply. */
  replace(tx: Transaction, before: Publication | undefined, after: Publication | undefined, actor?: Viewer): void {
    if (!this.enabled || isDeepStrictEqual(before, after)) return;
    const held = [...(before?.addresses ?? []), ...(before?.hidden ?? [])];
    const keepsName = before?.name === after?.name && before?.domain === after?.domain;
    // A service acts for a member, on names that the member chose, so it lends them none of its own rights.
    const caller = actor instanceof Caller && !actor.authority.isService ? actor : undefined;
    if (before && !keepsName) enqueue(tx, before, held, [], caller);
    if (!after) return;
    // One who may edit another project's object does not thereby get to choose names in that project's zones.
    const isStranger = caller && !keepsName && !caller.isAdmin && caller.projectId !== after.project_id;
    const named = isStranger ? { ...after, project_id: caller.projectId } : after;
    enqueue(tx, named, keepsName ? held : [], after.addresses, caller);
  }
}

function enqueue(tx: Transaction, publication: Publication, before: string[], after: string[], caller?: Caller): void {
  const { holder, project_id, name, domain } = publication;
  if (!project_id || before.length + after.length === 0) return;
  const fqdn = name.endsWith('.') ? name : `${name}.${domain}`;
  const rights = { caller_project_id: caller?.projectId ?? undefined, by_admin: caller?.isAdmin };
  tx.outbox.add(DESIGNATE, { project_id, holder, zone: domain, fqdn, before, after, ...rights });
}
