import type { Plugin } from '@deuteron/core/extensions';

declare module '@deuteron/core/extensions' {
  interface Plugins {
    placement: object;
  }
}

/** It has no API. Naming it turns on the reports to Placement, which are in `integrations/placement`. */
export const placementPlugin: Plugin = {
  name: 'placement',
};
