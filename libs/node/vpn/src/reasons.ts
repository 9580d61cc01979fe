/** Why a tunnel is down. Neither daemon tells this other than in its log, whose text may come from the peer. */
import { TunnelReason } from '@deuteron/bus';

const LOG_PATTERNS: [reason: string, strongSwan: RegExp, libreswan: RegExp][] = [
  [
    TunnelReason.authentication,
    /AUTHENTICATION_FAILED|MAC mismatched|no shared key found|HASH does not match|decryption failed|PAYLOAD_MALFORMED/,
    /authentication failed|mismatch of preshared secrets|no preshared key|Hash Payload does not match/,
  ],
  [
    TunnelReason.proposal,
    /NO_PROPOSAL_CHOSEN|proposals unacceptable|no (acceptable|matching) proposal found/,
    /no local proposal matches|no acceptable (Oakley Transform|Proposal)/,
  ],
  [
    TunnelReason.selectors,
    /TS_UNACCEPTABLE|INVALID_ID_INFORMATION|traffic selectors .* unacceptable|no matching CHILD_SA config/,
    /cannot respond to IPsec SA request/,
  ],
  [
    TunnelReason.kernel,
    /unable to install .*IPsec (SA|policies)/,
    /netlink response for Add SA|setup_half_ipsec_sa\(\) hit fail/,
  ],
  // Only silence after the first message counts: an IKEv1 peer with another key falls silent too, but later.
  [
    TunnelReason.unreachable,
    /retransmit \d+ of request (with message ID 0$|message ID 0, seq 1$)|DPD check timed out/,
    /(PARENT|MAIN|AGGR|IKE_SA_INIT)_I1?: retransmission; will wait ([1-9]|\d\d+) seconds/,
  ],
];

export function reasonIn(logLine: string): string | undefined {
  return LOG_PATTERNS.find(([, strongSwan, libreswan]) => strongSwan.test(logLine) || libreswan.test(logLine))?.[0];
}
