import { WriteRefused } from '@deuteron/platform/database';
import { IdentityModule } from '@deuteron/platform/identity';
import { Module, type DynamicModule } from '@nestjs/common';
import { ApiCatalog, type Api } from './api.js';
import { Auditor } from './audit/auditor.js';
import { ApiError } from './errors.js';
import { AccessLog } from './http/access-log.js';
import { Admission } from './http/admission.js';
import { ApiController } from './http/api.controller.js';
import { Origins } from './http/origin.js';
import { RootController } from './http/root.controller.js';
import type { Route } from './route.js';

/** Some GETs write too, such as that of an automatic topology. The database refuses those. */
function readingOnly(route: Route): Route {
  const refusal = () =>
    new ApiError(405, 'HTTPMethodNotAllowed', 'This is a read-only trial, and that request would write.');
  return {
    ...route,
    async handle(request) {
      if (route.method !== 'GET') throw refusal();
      try {
        return await route.handle(request);
      } catch (error) {
        throw error instanceof WriteRefused ? refusal() : error;
      }
    },
  };
}

/** Serves the reads of an API from `inspectApi`, whose own modules are never started and so do no work of their own. */
@Module({
  imports: [IdentityModule],
  controllers: [ApiController, RootController],
  providers: [AccessLog, Admission, Auditor, Origins],
})
export class ReadOnlyRestModule {
  static of({ policy, routes }: Api): DynamicModule {
    const api = { policy, routes: routes.map(readingOnly) };
    return { module: ReadOnlyRestModule, providers: [{ provide: ApiCatalog, useValue: { api } }] };
  }
}
