/** Why a tunnel is down. Neither daemon tells this other than in its log, whose text may come from the peer. */

export const Reason = {
  authentication: 'authentication failed: check the key, the local id and the peer id at both ends',
  proposal: 'no proposal chosen: the IKE or IPsec policies of the two ends differ',
  selectors: 'traffic selectors unacceptable: the subnets of the two ends do not mirror each other',
  kernel: "the node's kernel refused the IPsec SA: it may lack the protocol, mode or algorithm",
  unreachable: 'peer unreachable: it does not answer on UDP port 500',
  negotiating: 'negotiating with the peer',
  waiting: 'waiting for the peer to initiate',
  disabled: 'administratively down',
} as const;

const SIGNS: [reason: string, strongSwan: RegExp, libreswan: RegExp][] = [
  [
    Reason.authentication,
    /AUTHENTICATION_FAILED|MAC mismatched|no shared key found|HASH does not match|decryption failed|PAYLOAD_MALFORMED/,
    /authentication failed|mismatch of preshared secrets|no preshared key|Hash Payload does not match/,
  ],
  [
    Reason.proposal,
    /NO_PROPOSAL_CHOSEN|proposals unacceptable|no (acceptable|matching) proposal found/,
    /no local proposal matches|no acceptable (Oakley Transform|Proposal)/,
  ],
  [
    Reason.selectors,
    /TS_UNACCEPTABLE|INVALID_ID_INFORMATION|traffic selectors .* unacceptable|no matching CHILD_SA config/,
    /cannot respond to IPsec SA request/,
  ],
  [
    Reason.kernel,
    /unable to install .*IPsec (SA|policies)/,
    /netlink response for Add SA|setup_half_ipsec_sa\(\) hit fail/,
  ],
  // Only silence after the first message counts: an IKEv1 peer with another key falls silent too, but later.
  [
    Reason.unreachable,
    /retransmit \d+ of request (with message ID 0$|message ID 0, seq 1$)|DPD check timed out/,
    /(PARENT|MAIN|AGGR|IKE_SA_INIT)_I1?: retransmission; will wait ([1-9]|\d\d+) seconds/,
  ],
];

export function reasonIn(logLine: string): string | undefined {
  return SIGNS.find(([, strongSwan, libreswan]) => strongSwan.test(logLine) || libreswan.test(logLine))?.[0];
}
