import { Module } from '@nestjs/common';
import { AddressGroupHandler } from './address-groups/address-group.handler.js';
import { DefaultRuleHandler } from './default-rules/default-rule.handler.js';
import { Memberships } from './groups/memberships.js';
import { SecurityGroupHandler } from './groups/security-group.handler.js';
import { SecurityGroups } from './groups/security-groups.js';
import { RuleHandler } from './rules/rule.handler.js';
import { StatefulnessHandler } from './statefulness/statefulness.handler.js';

@Module({
  providers: [
    SecurityGroups,
    Memberships,
    SecurityGroupHandler,
    RuleHandler,
    DefaultRuleHandler,
    StatefulnessHandler,
    AddressGroupHandler,
  ],
  exports: [SecurityGroups, Memberships],
})
export class SecurityModule {}
