import { ProvidesRoutes, wrappedSchema, type Api, type Route, type RouteProvider } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { subportsView, trunks } from './trunk.resource.js';

@ProvidesRoutes()
@Injectable()
export class SubportRoutes implements RouteProvider {
  routes(api: Api): Route[] {
    return [
      {
        method: 'GET',
        path: 'trunks/:id/get_subports',
        rule: 'get_subports',
        extension: 'trunk',
        status: 200,
        response: wrappedSchema('sub_ports', subportsView.schema),
        async handle(request) {
          const resource = api.resource(trunks);
          const trunk = await api.db.snapshot((session) => resource.load(session, request.caller, request.param('id')));
          resource.authorize(request.caller, ['get_trunk', 'get_subports'], trunk);
          return { sub_ports: trunk.sub_ports };
        },
      },
    ];
  }
}
