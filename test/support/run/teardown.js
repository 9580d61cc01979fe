import { host } from './host.ts';
import { worker } from './worker.ts';

export default async () => {
  // When Jest runs in one process, that process is also the worker.
  await worker.close();
  await host.close();
};
