import { Quotas } from '@deuteron/core/quotas';
import { PeerCidrRow, SiteConnectionRow, TunnelFailureRow } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import { byIds, EVERYTHING, type Caller, type Item, type UpdateBody, type Viewer } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { StillPending, VpnServiceNotFound } from '../errors.js';
import { notifyHosts } from '../hosting/agent-messages.js';
import { VpnLimits, VpnOptions } from '../options.js';
import { IkePolicies, IpsecPolicies } from '../policies/policies.js';
import { readConnections, readServices } from '../readers.js';
import { getRouter, lockRouter, routerLock } from '../services/router.js';
import type { VpnService } from '../services/service.resource.js';
import { VpnBackend } from '../vpn-backend.js';
import { vpnLocks, VpnWriter, type Identified } from '../writer.js';
import { checkConnection, END_ATTRIBUTES } from './connection-checks.js';
import { siteConnections, type SiteConnection } from './connection.resource.js';
import { resolvePeer } from './peer-address.js';
import { countSubnetPairs } from './subnet-pairs.js';

type Dpd = SiteConnection['dpd'];
type NewConnection = Identified<typeof siteConnections>;

const DEFAULT_DPD: Dpd = { action: 'hold', interval: 30, timeout: 120 };
const INITIAL_STATE = { status: 'PENDING_CREATE', route_mode: 'static', auth_mode: 'psk' };

function dpdColumns(dpd: Dpd): Pick<SiteConnectionRow, `dpd_${keyof Dpd}`> {
  return { dpd_action: dpd.action, dpd_interval: dpd.interval, dpd_timeout: dpd.timeout };
}

async function getService(session: Session, viewer: Viewer, id: string): Promise<VpnService> {
  const [service] = await readServices(session, byIds(viewer, [id]));
  if (!service) throw new VpnServiceNotFound(id);
  return service;
}

async function storePeerCidrs(tx: Transaction, id: string, cidrs: readonly string[]): Promise<void> {
  // The statements are sent in this order: the old rows must go first.
  await Promise.all([
    tx.delete(PeerCidrRow, { ipsec_site_connection_id: id }),
    tx.insert(
      PeerCidrRow,
      cidrs.map((cidr) => ({ cidr, ipsec_site_connection_id: id })),
    ),
  ]);
}

@Injectable()
export class SiteConnections extends VpnWriter<typeof siteConnections> {
  readonly definition = siteConnections;
  readonly read = readConnections;
  protected readonly quota = 'ipsec_site_connection';
  readonly #resolveMs: number;
  readonly #limits: VpnLimits;

  constructor(
    private readonly backend: VpnBackend,
    private readonly ikePolicies: IkePolicies,
    private readonly ipsecPolicies: IpsecPolicies,
    config: Config,
    quotas: Quotas,
  ) {
    super(quotas);
    this.#resolveMs = config.get(VpnOptions).vpn_resolve_timeout * 1000;
    this.#limits = config.get(VpnLimits);
  }

  override async prepare(values: Item): Promise<Item> {
    const { peer_address } = values;
    if (typeof peer_address !== 'string') return values;
    return { ...values, peer_address: await resolvePeer(peer_address, this.#resolveMs) };
  }

  async update(
    tx: Transaction,
    caller: Caller,
    current: SiteConnection,
    patch: UpdateBody<typeof siteConnections>,
  ): Promise<void> {
    const { id } = current;
    this.#limits.check('max_vpn_endpoints', patch.peer_cidrs?.length ?? 0, current.peer_cidrs.length);
    const service = await getService(tx, EVERYTHING, current.vpnservice_id);
    const changesEndpoints = END_ATTRIBUTES.some((name) => name in patch);
    const router = changesEndpoints ? await lockRouter(tx, service.router_id) : undefined;
    const dpd = { ...current.dpd, ...patch.dpd };
    // A connection that already joins IPv6 subnets may keep them.
    const mayJoinIpv6 = this.backend.carriesIpv6 || !changesEndpoints;
    await checkConnection(
      tx,
      changesEndpoints ? caller : EVERYTHING,
      service,
      { ...current, ...patch, dpd },
      mayJoinIpv6,
    );
    if (current.status === 'PENDING_CREATE') throw new StillPending(id);
    const formerPairs = router && (await countSubnetPairs(tx, router.id));

    await Promise.all([
      tx.update(SiteConnectionRow, { id }, { ...patch, ...dpdColumns(dpd) }),
      patch.peer_cidrs && storePeerCidrs(tx, id, patch.peer_cidrs),
      notifyHosts(tx, this.backend, service.router_id),
    ]);
    if (!router) return;
    this.#limits.check('max_vpn_subnet_pairs', await countSubnetPairs(tx, router.id), formerPairs);
    await this.backend.peersChanged(tx, router);
  }

  async delete(tx: Transaction, _caller: Caller, { id, vpnservice_id }: SiteConnection): Promise<void> {
    const { router_id } = await getService(tx, EVERYTHING, vpnservice_id);
    const { router } = await tx.lock(routerLock(router_id), () => ({
      router: getRouter(tx, router_id),
      deleted: Promise.all([tx.delete(SiteConnectionRow, { id }), tx.delete(TunnelFailureRow, { connection_id: id })]),
      notified: notifyHosts(tx, this.backend, router_id),
    }));
    await this.backend.peersChanged(tx, router);
  }

  protected async insert(tx: Transaction, caller: Caller, body: NewConnection): Promise<void> {
    this.#limits.check('max_vpn_endpoints', body.peer_cidrs.length);
    const { service } = await tx.lock(vpnLocks([body.vpnservice_id, body.ikepolicy_id, body.ipsecpolicy_id]), () => ({
      service: getService(tx, caller, body.vpnservice_id),
      ikePolicy: this.ikePolicies.get(tx, caller, body.ikepolicy_id),
      ipsecPolicy: this.ipsecPolicies.get(tx, caller, body.ipsecpolicy_id),
    }));
    const router = await lockRouter(tx, service.router_id);
    const dpd = { ...DEFAULT_DPD, ...body.dpd };
    await checkConnection(tx, caller, service, { ...body, dpd }, this.backend.carriesIpv6);

    // The statements are sent in this order: the peer CIDRs refer to the connection.
    await Promise.all([
      tx.insert(SiteConnectionRow, [{ ...body, ...dpdColumns(dpd), ...INITIAL_STATE }]),
      storePeerCidrs(tx, body.id, body.peer_cidrs),
      notifyHosts(tx, this.backend, router.id),
    ]);
    this.#limits.check('max_vpn_subnet_pairs', await countSubnetPairs(tx, router.id));
    await this.backend.peersChanged(tx, router);
  }
}
