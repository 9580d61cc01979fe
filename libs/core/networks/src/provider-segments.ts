import { BadRequest, InvalidInput } from '@deuteron/platform/rest';
import { SegmentsSetInConjunctionWithProviders, VlanQinqDriverError, VlanTransparencyDriverError } from './errors.js';
import type { Network, NetworkPatch, NewNetwork } from './network.resource.js';
import type { Segment, SegmentRequest } from './segments/segment-types.js';

type ProviderAttributes = NonNullable<NewNetwork['segments']>[number];

function asRequest(attributes: ProviderAttributes): SegmentRequest {
  return {
    network_type: attributes['provider:network_type'] ?? null,
    physical_network: attributes['provider:physical_network'] ?? null,
    segmentation_id: attributes['provider:segmentation_id'] ?? null,
  };
}

/** The segments that a new network names, in either of the two ways. None leaves the choice to the configuration. */
export function requestedSegments(network: NewNetwork): SegmentRequest[] {
  const single = asRequest(network);
  if (Object.values(single).every((value) => value === null)) return (network.segments ?? []).map(asRequest);
  if (network.segments) throw new SegmentsSetInConjunctionWithProviders();
  return [single];
}

export function checkGuestTags(
  { vlan_transparent, qinq }: Pick<NewNetwork, 'vlan_transparent' | 'qinq'>,
  segments: readonly Segment[],
): void {
  if (vlan_transparent && qinq) throw new BadRequest('A network cannot have both vlan_transparent and qinq.');
  if (vlan_transparent && segments.some(({ network_type }) => network_type === 'flat'))
    throw new VlanTransparencyDriverError();
  if (qinq && segments.some(({ network_type }) => network_type !== 'vlan')) throw new VlanQinqDriverError();
}

/** The new VLAN id that a patch asks for, which is all of a network's segments that it may change. */
export function requestedVlan(network: Network, patch: NetworkPatch): number | undefined {
  for (const name of ['provider:network_type', 'provider:physical_network'] as const) {
    if (patch[name] && patch[name] !== network[name])
      throw new InvalidInput(`The ${name} of a network cannot be changed.`);
  }
  if (patch.segments) throw new InvalidInput('The segments of a network are changed through /segments.');
  const id = patch['provider:segmentation_id'];
  if (!id || id === network['provider:segmentation_id']) return undefined;
  if (network.segments)
    throw new InvalidInput('The segmentation_id can only be changed on a network with a single segment.');
  return id;
}
