import { createLogger } from './logging.js';

const log = createLogger('reload');
const hooks = new Set<{ subject: string; reload: () => unknown }>();

/** Calls `reload` on each SIGHUP. If it throws, it must leave what it had loaded in force. Returns a function that stops this. */
export function onReload(subject: string, reload: () => unknown): () => void {
  const hook = { subject, reload };
  hooks.add(hook);
  return () => hooks.delete(hook);
}

export async function reloadAll(): Promise<void> {
  for (const { subject, reload } of hooks) {
    try {
      await reload();
      log.info(`Reloaded ${subject}`);
    } catch (err) {
      log.error({ err }, `Could not reload ${subject}; what was loaded before stays in force`);
    }
  }
}
