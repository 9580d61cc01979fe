import { BASE_RULES } from '@deuteron/core/resources';
import {
  describeApi,
  HTTPNotFound,
  ProvidesRoutes,
  quoted,
  type Api,
  type ApiRequest,
  type Route,
  type RouteProvider,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';

function read(path: string, answer: (request: ApiRequest) => object): Route {
  return { method: 'GET', path, rule: null, status: 200, handle: (request) => Promise.resolve(answer(request)) };
}

/** How a client learns what is served. */
@ProvidesRoutes()
@Injectable()
export class DiscoveryRoutes implements RouteProvider {
  readonly rules = BASE_RULES;

  routes(api: Api): Route[] {
    const extensions = api.features.advertised.map((extension) => ({ ...extension, links: [] }));
    const collections = api.resources.filter(({ parent }) => !parent);
    let document: object | undefined;
    return [
      read('', ({ origin }) => ({
        resources: collections.map(({ shape: { definition }, paths: [path = ''] }) => ({
          name: definition.singular,
          collection: definition.plural,
          links: [{ rel: 'self', href: `${origin}/v2.0/${path}` }],
        })),
      })),
      read('openapi', () => (document ??= describeApi(api))),
      read('extensions', () => ({ extensions })),
      read('extensions/:alias', (request) => {
        const extension = extensions.find(({ alias }) => alias === request.param('alias'));
        if (!extension) throw new HTTPNotFound(`No extension ${quoted(request.param('alias'))} is on.`);
        return { extension };
      }),
    ];
  }
}
