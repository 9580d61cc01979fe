import { Config } from '@deuteron/platform/runtime';
import { Global, Module } from '@nestjs/common';
import { Authenticator } from './authenticator.js';
import { KeystoneAuthenticator } from './keystone-authenticator.js';
import { NoAuthenticator } from './no-authenticator.js';
import { AuthStrategyOptions } from './options.js';

export function createAuthenticator(config: Config): Authenticator {
  const { auth_strategy } = config.get(AuthStrategyOptions);
  return auth_strategy === 'noauth' ? new NoAuthenticator() : new KeystoneAuthenticator(config);
}

/** For services that take requests. One that only calls others needs just a `ServiceSession`. */
@Global()
@Module({
  providers: [{ provide: Authenticator, useFactory: createAuthenticator, inject: [Config] }],
  exports: [Authenticator],
})
export class IdentityModule {}
