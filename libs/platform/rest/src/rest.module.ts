import { IdentityModule } from '@deuteron/platform/identity';
import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { ApiCatalog } from './api.js';
import { Auditor } from './audit/auditor.js';
import { AccessLog } from './http/access-log.js';
import { Admission } from './http/admission.js';
import { ApiController } from './http/api.controller.js';
import { Origins } from './http/origin.js';
import { RootController } from './http/root.controller.js';

/** Serves the application's resource handlers and route providers. `Features` and `Writes` must be global. */
@Module({
  imports: [DiscoveryModule, IdentityModule],
  controllers: [ApiController, RootController],
  providers: [AccessLog, Admission, ApiCatalog, Auditor, Origins],
})
export class RestModule {}
