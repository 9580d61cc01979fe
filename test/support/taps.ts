import { DEPLOYMENT } from '../../tools/cloud/settings.ts';

/** The `[DEFAULT]` options of an OVN cloud with taps. The usual cloud lacks them, since each port's delete then looks for some. */
export const WITH_TAPS = { service_plugins: `${DEPLOYMENT.DEFAULT.service_plugins},taas,tapmirror` };
