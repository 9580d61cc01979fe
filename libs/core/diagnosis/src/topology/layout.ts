/** Places cards in three rows: the outside, the routers, and the networks behind them. Every edge joins two adjacent rows. */
import type { Topology, TopologyPort } from './read.js';

export type Tone = 'well' | 'idle' | 'fault';

export interface Line {
  readonly cells: readonly string[];
  readonly tone?: Tone;
  /** The id of what it stands for. */
  readonly id?: string;
}

export interface Card {
  readonly id: string;
  readonly kind: 'external' | 'network' | 'router' | 'tunnel';
  readonly title: string;
  readonly lines: readonly Line[];
  readonly faulty: boolean;
}

export interface Box extends Card {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
  /** Where each cell of a line with a tone starts, from the card's left edge. */
  readonly tabs: readonly number[];
}

export interface Edge {
  readonly router: Point;
  readonly end: Point;
  readonly label: string;
  readonly tunnel?: Tone;
}

interface Point {
  readonly x: number;
  readonly y: number;
}

export const METRICS = {
  letter: 7.4,
  line: 20,
  header: 30,
  padding: 12,
  dot: 16,
  gap: 32,
  rowGap: 96,
  margin: 24,
  top: 64,
};
export const CAPTIONS = { external: 'external', network: 'network', router: 'router', tunnel: 'VPN' };
const MOST_PORTS = 24;
const LONGEST_NAME = 32;

/** In a monospaced font, East Asian letters and emoji take two cells. */
const widthOf = (text: string) =>
  text.replaceAll(/[\u1100-\u115f\u2e80-\ud7a3\uf900-\ufaff\uff00-\uff60]/g, '..').length * METRICS.letter;
const sum = (numbers: readonly number[]) => numbers.reduce((total, each) => total + each, 0);

function nameOf({ id, name }: { id: string; name: string | null }): string {
  const letters = Array.from(name || id.slice(0, 8));
  return letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME - 1).join('')}…` : letters.join('');
}

const toneOf = ({ fault, status }: { fault: string | null; status: string }): Tone =>
  fault ? 'fault' : status === 'ACTIVE' ? 'well' : 'idle';
const plain = (text: string): Line => ({ cells: [text] });

/** Those at fault are the last to be left out. */
function portLines(ports: readonly TopologyPort[]): Line[] {
  const shown = new Set(ports.toSorted((a, b) => Number(!a.fault) - Number(!b.fault)).slice(0, MOST_PORTS));
  const lines = ports
    .filter((port) => shown.has(port))
    .map((port) => {
      const notes = [...port.floating_ips.map((address) => `⇄ ${address}`), ...(port.fault ? [port.fault] : [])];
      return { id: port.id, tone: toneOf(port), cells: [nameOf(port), port.addresses.join(' '), notes.join('  ')] };
    });
  return ports.length > shown.size ? [...lines, plain(`and ${ports.length - shown.size} more ports`)] : lines;
}

function rowsOf({ networks, routers, ports, tunnels }: Topology): Card[][] {
  const portsOn = Map.groupBy(ports, ({ network_id }) => network_id);
  const gateways = routers.flatMap((router) =>
    router.ports.filter(({ gateway }) => gateway).map(({ network_id }) => network_id),
  );
  const networkCards = networks.map((network): Card => ({
    id: network.id,
    kind: network.external || gateways.includes(network.id) ? 'external' : 'network',
    title: nameOf(network),
    lines: [...network.cidrs.map(plain), ...portLines(portsOn.get(network.id) ?? [])],
    faulty: false,
  }));
  const tunnelCards = tunnels.map((tunnel): Card => ({
    id: tunnel.id,
    kind: 'tunnel',
    title: nameOf(tunnel),
    lines: [...tunnel.peer_cidrs.map(plain), { tone: toneOf(tunnel), cells: [tunnel.status] }],
    faulty: tunnel.fault !== null,
  }));
  const routerCards = routers.map(({ id, name, fault }): Card => ({
    id,
    kind: 'router',
    title: nameOf({ id, name }),
    lines: fault ? [{ tone: 'fault', cells: [fault] }] : [],
    faulty: fault !== null,
  }));
  const outside = networkCards.filter(({ kind }) => kind === 'external');
  return [[...outside, ...tunnelCards], routerCards, networkCards.filter(({ kind }) => kind === 'network')];
}

function attachmentsOf({ routers, tunnels }: Topology) {
  return [
    ...routers.flatMap(({ id, ports }) =>
      ports.map(({ network_id, addresses }) => ({
        router: id,
        end: network_id,
        label: addresses[0] ?? '',
        tunnel: undefined,
      })),
    ),
    ...tunnels.map((tunnel) => ({
      router: tunnel.router_id,
      end: tunnel.id,
      label: tunnel.peer_address,
      tunnel: toneOf(tunnel),
    })),
  ];
}

function measure(card: Card, labels: readonly string[]) {
  const { padding, dot, header, line, letter } = METRICS;
  const toned = card.lines.filter(({ tone }) => tone);
  const columns = [0, 1, 2].map((column) => Math.max(0, ...toned.map(({ cells }) => widthOf(cells[column] ?? ''))));
  const tabs = columns.map((_, column) => padding + dot + sum(columns.slice(0, column)) + column * 2 * letter);
  const width = Math.max(
    widthOf(`${card.title}   ${CAPTIONS[card.kind]}`) * 1.1 + 2 * padding,
    ...card.lines.map(({ cells, tone }) => (tone ? 0 : widthOf(cells.join('')) + 2 * padding)),
    ...columns.map((each, column) => (each > 0 ? (tabs[column] ?? 0) + each + padding : 0)),
    // Each edge ends at a place of its own, with room for its label.
    labels.length * (Math.max(0, ...labels.map(widthOf)) + 2 * padding),
  );
  return {
    ...card,
    tabs,
    width: Math.ceil(width),
    height: header + (card.lines.length > 0 ? card.lines.length * line + padding : 0),
  };
}

export function layOut(topology: Topology): { boxes: Box[]; edges: Edge[]; width: number; height: number } {
  const { gap, rowGap, margin, top } = METRICS;
  const attachments = attachmentsOf(topology);
  const attachmentsAt = Map.groupBy(attachments, ({ end }) => end);
  const places = new Map(topology.routers.map(({ id }, index) => [id, index]));
  // A card stands as near as it can to its routers, which keeps edges from crossing. One without any stands last.
  const position = ({ id }: Card) => {
    const positions = attachmentsAt.get(id)?.map(({ router }) => places.get(router) ?? 0) ?? [
      places.get(id) ?? places.size,
    ];
    return sum(positions) / positions.length;
  };
  const rows = rowsOf(topology).map((cards) =>
    cards
      .sort((a, b) => position(a) - position(b))
      .map((card) => measure(card, attachmentsAt.get(card.id)?.map(({ label }) => label) ?? [])),
  );
  const inner = Math.max(
    widthOf(topology.project.label) * 1.4 + 120,
    ...rows.map((row) => sum(row.map(({ width }) => width + gap)) - gap),
  );

  const boxes: Box[] = [];
  let y = top;
  for (const [index, row] of rows.entries()) {
    const tallest = Math.max(0, ...row.map(({ height }) => height));
    const space = (inner + gap - sum(row.map(({ width }) => width))) / row.length;
    let x = margin + (space - gap) / 2;
    for (const card of row) {
      boxes.push({ ...card, x: Math.round(x), y: index === 0 ? y + tallest - card.height : y });
      x += card.width + space;
    }
    if (row.length > 0) y += tallest + rowGap;
  }

  const boxOf = new Map(boxes.map((box) => [box.id, box]));
  const edges = attachments.flatMap((attachment): Edge | [] => {
    const [router, end] = [boxOf.get(attachment.router), boxOf.get(attachment.end)];
    if (!router || !end) return [];
    const siblings = (attachmentsAt.get(attachment.end) ?? []).toSorted(
      (a, b) => (places.get(a.router) ?? 0) - (places.get(b.router) ?? 0),
    );
    const x = Math.round(end.x + (end.width * (siblings.indexOf(attachment) + 0.5)) / siblings.length);
    const above = end.y < router.y;
    return {
      ...attachment,
      router: { x: router.x + router.width / 2, y: above ? router.y : router.y + router.height },
      end: { x, y: above ? end.y + end.height : end.y },
    };
  });
  return { boxes, edges, width: Math.ceil(inner + 2 * margin), height: Math.max(top, y - rowGap + margin) };
}
