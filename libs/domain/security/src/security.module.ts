import { Module } from '@nestjs/common';
import { Memberships } from './groups/memberships.js';
import { SecurityGroups } from './groups/security-groups.js';

@Module({
  providers: [SecurityGroups, Memberships],
  exports: [SecurityGroups, Memberships],
})
export class SecurityModule {}
