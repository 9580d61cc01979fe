import { Global, Module } from '@nestjs/common';
import { Database } from './database.js';
import { Leases } from './leases.js';

@Global()
@Module({ providers: [Database, Leases], exports: [Database, Leases] })
export class DatabaseModule {}
