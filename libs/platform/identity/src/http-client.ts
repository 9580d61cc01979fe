// undici takes megabytes of memory, so only a service that has an `HttpPeer` loads this file.
export { Agent, errors, Pool, request } from 'undici';
