import { Global, Module } from '@nestjs/common';
import { Quotas } from './quotas.js';
import { QuotaRoutes } from './quotas.routes.js';

@Global()
@Module({ providers: [Quotas, QuotaRoutes], exports: [Quotas] })
export class QuotasModule {}
