import { Module } from '@nestjs/common';
import { AddressScopes } from './address-scopes/address-scopes.js';
import { AddressSpaces } from './ipam/address-spaces.js';
import { Ipam } from './ipam/ipam.js';
import { ScopeRules } from './subnet-pools/scope-rules.js';
import { SubnetPools } from './subnet-pools/subnet-pools.js';
import { Blocks } from './subnets/blocks.js';
import { Subnets } from './subnets/subnets.js';

@Module({
  providers: [AddressScopes, AddressSpaces, Blocks, Ipam, ScopeRules, SubnetPools, Subnets],
  exports: [AddressScopes, Ipam, SubnetPools, Subnets],
})
export class AddressingModule {}
