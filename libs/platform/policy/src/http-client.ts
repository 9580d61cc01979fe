// undici takes megabytes of memory, so this file is loaded only when a rule first asks a server.
export { Agent, request } from 'undici';
