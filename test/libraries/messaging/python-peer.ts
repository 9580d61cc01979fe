import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { ROOT } from '@deuteron/testing';

/** Drives peer.py. A Python exception becomes a rejection with its `type` and `message`. */
export function startPythonPeer(configFile: string) {
  const script = join(ROOT, 'test/libraries/messaging/peer.py');
  const python = spawn('setpriv', ['--pdeathsig', 'KILL', '/usr/bin/python3', script, '--config-file', configFile]);
  const lines = createInterface(python.stdout)[Symbol.asyncIterator]();
  let stderr = '';
  python.stderr.on('data', (text) => (stderr += text));

  async function ask(command: string, args = {}) {
    python.stdin.write(`${JSON.stringify([command, args])}\n`);
    const { value, done } = await lines.next();
    if (done) throw new Error(`Python ended:\n${stderr}`);
    const { result, error } = JSON.parse(value);
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  }

  return {
    serve: (topic: string, server: string) => ask('serve', { topic, server }),
    listen: (topic: string) => ask('listen', { topic }),
    /** The next cast or notification that it received. */
    hear: () => ask('hear'),
    call: (target, method, args?, more?) => ask('send', { kind: 'call', target, method, args, ...more }),
    cast: (target, method, args?) => ask('send', { kind: 'cast', target, method, args }),
    async [Symbol.asyncDispose]() {
      if (python.kill('SIGKILL')) await once(python, 'exit');
    },
  };
}
