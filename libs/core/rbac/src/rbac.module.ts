import { Module } from '@nestjs/common';
import { RbacPolicyHandler } from './rbac-policy.handler.js';

@Module({ providers: [RbacPolicyHandler] })
export class RbacModule {}
