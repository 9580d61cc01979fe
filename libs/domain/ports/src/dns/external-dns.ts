import { isDeepStrictEqual } from 'node:util';
import { DESIGNATE, ExternalDnsOptions } from '@deuteron/bus';
import { fillKeywords } from '@deuteron/domain/common';
import type { Transaction } from '@deuteron/platform/database';
import { Caller, Features, type Viewer } from '@deuteron/platform/rest';
import { Config, createLogger } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';

const log = createLogger('dns');

/** What external DNS shows of a port or a floating IP. */
export interface Publication {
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

  replace(tx: Transaction, before: Publication | undefined, after: Publication | undefined): void {
    if (!this.enabled || isDeepStrictEqual(before, after)) return;
    const held = [...(before?.addresses ?? []), ...(before?.hidden ?? [])];
    const keepsName = before?.name === after?.name && before?.domain === after?.domain;
    if (before && !keepsName) enqueue(tx, before, held, []);
    if (after) enqueue(tx, after, keepsName ? held : [], after.addresses);
  }
}

function enqueue(tx: Transaction, { project_id, name, domain }: Publication, before: string[], after: string[]): void {
  if (!project_id || before.length + after.length === 0) return;
  const fqdn = name.endsWith('.') ? name : `${name}.${domain}`;
  tx.outbox.add(DESIGNATE, { project_id, zone: domain, fqdn, before, after });
}
