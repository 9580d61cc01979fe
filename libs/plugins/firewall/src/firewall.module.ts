import { Module } from '@nestjs/common';
import { DefaultFirewalls } from './defaults/default-firewalls.js';
import { FirewallGroupHandler } from './groups/group.handler.js';
import { FirewallPolicyHandler } from './policies/policy.handler.js';
import { FirewallRuleHandler } from './rules/rule.handler.js';

@Module({ providers: [DefaultFirewalls, FirewallGroupHandler, FirewallPolicyHandler, FirewallRuleHandler] })
export class FirewallModule {}
