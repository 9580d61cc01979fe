import { parseStatus } from './status.js';

it('counts a connection as carrying only with a CHILD_SA', () => {
  const status = parseStatus(`000 Connection list:
000 "idle": 10.1.0.0/24===198.51.100.1...198.51.100.2===10.2.0.0/24; unrouted; eroute owner: #0
000 #1: "parent":500 STATE_V2_ESTABLISHED_IKE_SA (established IKE SA); newest; idle;
000 #2: "v2":500 STATE_V2_ESTABLISHED_CHILD_SA (established Child SA); newest; eroute owner;
000 #3: "v1":4500 STATE_QUICK_R2 (IPsec SA established); newest; eroute owner;
000 #4: "half":500 STATE_QUICK_I1 (sent Quick Mode request); idle;
`);

  expect([...status.loaded]).toEqual(['idle']);
  expect([...status.busy]).toEqual(['parent', 'v2', 'v1', 'half']);
  expect([...status.established]).toEqual(['v2', 'v1']);
});
