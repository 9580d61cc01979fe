import { lookup } from 'node:dns/promises';
import { addressVersion, canonicalAddress } from '@deuteron/ip';
import { messageOf, withDeadline } from '@deuteron/platform/runtime';
import { isFQDN } from 'class-validator';
import { PeerNotResolved } from '../errors.js';

/** A host name is resolved once, as in Neutron: the connection stores its address. */
export async function resolvePeer(peer: string, timeoutMs: number): Promise<string> {
  if (addressVersion(peer) !== undefined) return canonicalAddress(peer);
  // The resolver would also read such text as 10.1 or 0x7f000001 as an address.
  if (
    /^0x[\da-f]*$/i.test(peer) ||
    !isFQDN(peer, { require_tld: false, allow_trailing_dot: true, allow_underscores: true })
  )
    throw new PeerNotResolved(peer, 'it is neither an IP address nor a host name');
  try {
    const late = (): Error => new Error('the resolver did not answer in time');
    const { address } = await withDeadline(lookup(peer, { order: 'ipv4first' }), timeoutMs, late);
    return canonicalAddress(address);
  } catch (error) {
    throw new PeerNotResolved(peer, messageOf(error));
  }
}
