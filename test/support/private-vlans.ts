import { DEPLOYMENT } from '../../tools/cloud/settings.ts';

/** For `[DEFAULT]`. The usual cloud lacks the plugin, since the pinned statement counts are those of a cloud without it. */
export const WITH_PVLAN = { service_plugins: `${DEPLOYMENT.DEFAULT.service_plugins},pvlan` };

export const ISOLATED = { pvlan_type: 'isolated' };
export const inCommunity = (name: string) => ({ pvlan_type: 'community', pvlan_community: name });
