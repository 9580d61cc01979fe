import {
  GUARANTEE_TYPES,
  guaranteesOf,
  physnetTrait,
  readAddressedSegments,
  readQosRules,
  SegmentRow,
  TUNNEL_TRAIT,
  vnicTrait,
} from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import type { JsonObject } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';

interface Requester {
  readonly id: string;
  readonly network_id: string;
  readonly vnic_type: string | null;
  readonly qos_policy_id: string | null;
  readonly qos_network_policy_id: string | null;
}

const policyOf = (port: Requester): string | null => port.qos_policy_id ?? port.qos_network_policy_id;

/** What Nova must find in Placement for each port that has a guarantee, by its id. Other ports cost no query. */
export async function readResourceRequests(
  session: Session,
  ports: readonly Requester[],
): Promise<Map<string, JsonObject>> {
  const withPolicy = ports.filter((port) => policyOf(port) !== null);
  if (withPolicy.length === 0) return new Map();
  const { rulesOf, segments } = await allNamed({
    rulesOf: readQosRules(session, withPolicy.map(policyOf), GUARANTEE_TYPES),
    segments: session.find(SegmentRow, { network_id: [...new Set(withPolicy.map(({ network_id }) => network_id))] }),
  });
  const segmentsOf = Map.groupBy(
    segments.toSorted((a, b) => a.segment_index - b.segment_index),
    ({ network_id }) => network_id,
  );
  const hasChoice = (port: Requester): boolean =>
    rulesOf(policyOf(port)).length > 0 && (segmentsOf.get(port.network_id) ?? []).length > 1;
  const addressedOn = await readAddressedSegments(
    session,
    withPolicy.filter(hasChoice).map(({ id }) => id),
  );

  const requests = new Map<string, JsonObject>();
  for (const port of withPolicy) {
    const physnet = (addressedOn(port.id)[0] ?? segmentsOf.get(port.network_id)?.[0])?.physical_network;
    const [link, vnic] = [physnet ? physnetTrait(physnet) : TUNNEL_TRAIT, vnicTrait(port.vnic_type ?? 'normal')];
    const groups = guaranteesOf(port.id, rulesOf(policyOf(port))).map(({ type, id, resources }) => ({
      id,
      required: type === 'minimum_bandwidth' ? [link, vnic] : [vnic],
      resources,
    }));
    if (groups.length > 0) requests.set(port.id, { request_groups: groups, same_subtree: groups.map(({ id }) => id) });
  }
  return requests;
}
