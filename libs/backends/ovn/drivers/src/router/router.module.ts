import { BusModule } from '@deuteron/bus';
import { RouterBackend } from '@deuteron/plugins/router';
import { Global, Module } from '@nestjs/common';
import { OvnRouterBackend } from './router-backend.js';

@Global()
@Module({
  imports: [BusModule],
  providers: [{ provide: RouterBackend, useClass: OvnRouterBackend }],
  exports: [RouterBackend],
})
export class OvnRouterModule {}
