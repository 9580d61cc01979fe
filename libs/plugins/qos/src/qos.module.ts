import { Module } from '@nestjs/common';
import { GuaranteeAdmission } from './guarantee-admission.js';
import { NetworkPolicies } from './network-policies.js';
import { QosPoliciesHandler } from './policies/policy.handler.js';
import { RuleTypesHandler } from './rules/rule-types.js';
import { RULE_HANDLERS } from './rules/rule.handlers.js';

@Module({
  providers: [QosPoliciesHandler, ...RULE_HANDLERS, RuleTypesHandler, NetworkPolicies, GuaranteeAdmission],
  exports: [NetworkPolicies, GuaranteeAdmission],
})
export class QosModule {}
