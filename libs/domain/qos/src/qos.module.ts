import { Module } from '@nestjs/common';
import { NetworkPolicies } from './network-policies.js';
import { QosPoliciesHandler } from './policies/policy.handler.js';
import { RuleTypesHandler } from './rules/rule-types.js';
import { RULE_HANDLERS } from './rules/rule.handlers.js';

@Module({
  providers: [QosPoliciesHandler, ...RULE_HANDLERS, RuleTypesHandler, NetworkPolicies],
  exports: [NetworkPolicies],
})
export class QosModule {}
