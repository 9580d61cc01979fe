export { Authenticator, Unauthenticated, type RequestLine } from './authenticator.js';
export { createAuthenticator, IdentityModule } from './identity.module.js';
export { KEYSTONE } from './keystone-authenticator.js';
export { NOAUTH_PROJECT_ID } from './no-authenticator.js';
export { isOutage, ServiceFailed, type ServiceReply } from './http-peer.js';
export { defineService, ServiceSession, type Service, type ServiceRequest } from './service-session.js';
export { AuthStrategyOptions, SessionOptions } from './options.js';
export { ServiceAccount } from './service-account.js';
export { loadTls } from './tls.js';
