// A service with the real runtime and no outside dependency. A section named after it says how it behaves.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import {
  BoolOption,
  Config,
  createLogger,
  Health,
  IntOption,
  onReload,
  runService,
  StringOption,
} from '@deuteron/platform/runtime';

class Behaviour {
  @IntOption('Read only to be checked.') workers = 1;
  @BoolOption('Never finishes stopping.') hangs_on_stop = false;
  @StringOption('The database counts as away while this file exists.') outage_file = '';
}

const name = basename(process.argv[1], '.js');
const log = createLogger('stand-in');

function work(config, health) {
  const { hangs_on_stop, outage_file } = config.get(Behaviour, name);
  health.watch('database', () => !existsSync(outage_file));
  onReload('the stand-in', () => log.debug('Some detail'));
  return { onApplicationShutdown: () => (hangs_on_stop ? new Promise(() => {}) : log.info('Finished its work')) };
}

const providers = [{ provide: 'work', inject: [Config, Health], useFactory: work }];
await runService({ name, module: { module: class StandInModule {}, providers } });
