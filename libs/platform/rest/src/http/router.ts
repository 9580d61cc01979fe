import { ApiError, HTTPNotFound } from '../errors.js';
import type { Route } from '../route.js';
import { quoted } from '../types/index.js';

interface Node {
  readonly children: Map<string, Node>;
  readonly routes: Map<string, Route>;
}

export interface Match {
  readonly route: Route;
  readonly params: ReadonlyMap<string, string>;
}

const PARAMETER = ':';

function newNode(): Node {
  return { children: new Map(), routes: new Map() };
}

function spelling(segment: string): string {
  return segment.replaceAll('_', '-');
}

/** The nodes that a path reaches, those with literal segments first. */
function reach(node: Node | undefined, [segment, ...rest]: readonly string[]): Node[] {
  if (!node) return [];
  if (segment === undefined) return node.routes.size > 0 ? [node] : [];
  const literal = segment === PARAMETER ? undefined : node.children.get(spelling(segment));
  return [...reach(literal, rest), ...reach(node.children.get(PARAMETER), rest)];
}

/** Finds routes as Neutron spells paths: with dashes or underscores, and with or without `.json` or a last slash. */
export class Router {
  readonly #root = newNode();

  constructor(routes: readonly Route[]) {
    for (const route of routes) {
      let node = this.#root;
      for (const segment of route.path.split('/').filter(Boolean)) {
        const key = segment.startsWith(PARAMETER) ? PARAMETER : spelling(segment);
        const child = node.children.get(key) ?? newNode();
        node.children.set(key, child);
        node = child;
      }
      if (node.routes.has(route.method)) throw new Error(`${route.method} ${route.path} is declared twice`);
      node.routes.set(route.method, route);
    }
  }

  /** `path` is what follows /v2.0, still escaped. */
  match(method: string, path: string): Match {
    const segments = path
      .replace(/\.json$/, '')
      .split('/')
      .filter(Boolean)
      .map(decodeURIComponent);
    const nodes = reach(this.#root, segments);
    const route = nodes.map(({ routes }) => routes.get(method === 'HEAD' ? 'GET' : method)).find(Boolean);
    if (nodes.length === 0)
      throw new HTTPNotFound(`The resource could not be found: nothing is served at ${quoted(path)}.`);
    if (!route) {
      const allowed = nodes.flatMap(({ routes }) => [...routes.keys()]).join(', ');
      throw new ApiError(405, 'HTTPMethodNotAllowed', `${quoted(path)} takes ${allowed}, not ${method}.`);
    }
    return { route, params: new Map(route.path.split('/').map((name, index) => [name, segments[index] ?? ''])) };
  }
}
