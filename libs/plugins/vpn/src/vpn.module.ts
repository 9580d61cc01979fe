import { Module } from '@nestjs/common';
import { HANDLERS } from './api/handlers.js';
import { VpnHostingRoutes } from './api/hosting.routes.js';
import { VpnaasClient } from './api/vpnaas-client.js';

/** The gateway's half: the routes. The writers are provided by `vpnaas`. */
@Module({ providers: [...HANDLERS, VpnHostingRoutes, VpnaasClient] })
export class VpnApiModule {}
