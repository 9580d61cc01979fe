import { Module } from '@nestjs/common';
import { AddressScopes } from './address-scopes/address-scopes.js';
import { AddressSpaces } from './ipam/address-spaces.js';
import { Ipam } from './ipam/ipam.js';
import { Subnets } from './subnets/subnets.js';

@Module({ providers: [AddressScopes, AddressSpaces, Ipam, Subnets], exports: [AddressScopes, Ipam, Subnets] })
export class AddressingModule {}
