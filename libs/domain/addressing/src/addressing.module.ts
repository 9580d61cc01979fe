import { Module } from '@nestjs/common';
import { AddressScopes } from './address-scopes/address-scopes.js';

@Module({ providers: [AddressScopes], exports: [AddressScopes] })
export class AddressingModule {}
