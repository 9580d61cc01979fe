// `npm run test:galera` runs the same races on a Galera cluster.
import { startApi } from '@deuteron/testing';
import { furtherGateways, ON_GALERA, PATIENT, Racers } from '../../support/racers.ts';
import { concurrentClients } from './concurrent-clients.ts';
import { conflicts } from './conflicts.ts';

const api = await startApi({ galera: ON_GALERA, config: PATIENT });
const gateways = [api];
for (const config of await furtherGateways(api)) gateways.push(await api.addGateway(config));
const racers = new Racers(api, gateways);

describe('30 clients at once', () => concurrentClients(racers));
describe('two requests that exclude each other', () => conflicts(racers));
