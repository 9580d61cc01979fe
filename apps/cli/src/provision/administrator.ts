import { SessionOptions } from '@deuteron/platform/identity';
import { StartupError, type Config } from '@deuteron/platform/runtime';

export function administratorIn(config: Config, section: string): { username: string; password: string } {
  const { username, password } = config.get(SessionOptions, section);
  if (!username || !password) throw new StartupError(`[${section}] needs an administrator's username and password`);
  return { username, password };
}
