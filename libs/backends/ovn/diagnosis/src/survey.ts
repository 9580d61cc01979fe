/** What only the active translator knows, for `deuteron status`. Its heartbeat tells of keys that fail. */
import { activeProcessOf, counted, fault, type Link } from '@deuteron/core/diagnosis';
import { RemoteFailure } from '@deuteron/platform/messaging';
import { Unavailable } from '@deuteron/platform/runtime';
import type { Context } from './explain/common.js';

async function askTranslator({ cloud }: Context): Promise<Link[]> {
  const { unhosted_gateways, unhosted_example, orphans, withheld } = await cloud.survey();
  const links: Link[] = [];
  if (unhosted_example !== undefined) {
    const detail = `no chassis suits the gateway of ${counted(unhosted_gateways, 'router')}`;
    const remedy = `To see why: deuteron explain router ${unhosted_example}`;
    links.push({ link: 'gateways', ...fault('no_gateway_chassis', detail, remedy) });
  }
  if (orphans > 0) {
    const detail = `it has rows of ${counted(orphans, 'object')} that the database does not know`;
    links.push({
      link: 'northbound',
      ...fault('orphans', detail, '"deuteron ovn sync" shows them, and --apply deletes them.'),
    });
  }
  if (withheld > 0) {
    const detail = `the repair of ${counted(withheld, 'object')} waits until the takeover's plan is accepted`;
    const remedy = '"deuteron ovn sync" shows the plan, and --apply accepts it.';
    links.push({ link: 'northbound', ...fault('northbound_differs', detail, remedy) });
  }
  return links;
}

export async function surveyNorthbound(context: Context): Promise<Link[]> {
  // A translator that is missing, or that lacks a server, is a fault already.
  const translator = await activeProcessOf(context.session, 'ovn-translator');
  if ('state' in translator || translator.lacks.length > 0) return [];
  return askTranslator(context).catch((error: unknown) => {
    if (!(error instanceof Unavailable || error instanceof RemoteFailure)) throw error;
    const detail = `it did not say whether there are unhosted gateways or orphans: ${error.message}`;
    const remedy = 'Ask again with a longer --timeout. If it runs an older version, upgrade it.';
    return [{ link: 'ovn-translator', ...fault('service_failing', detail, remedy) }];
  });
}
