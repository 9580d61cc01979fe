import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { built, eventually, ROOT } from '@deuteron/testing';
import { build } from 'esbuild';

const SERVICES = ['api-gateway', 'maintenance'];

/** A copy of the package in which the command is real and the services are stand-ins. */
export async function install() {
  await built();
  const root = mkdtempSync(join(tmpdir(), 'deuteron-command-'));
  for (const name of ['bin', 'dist', 'package.json']) cpSync(join(ROOT, name), join(root, name), { recursive: true });
  await build({
    absWorkingDir: ROOT,
    entryPoints: SERVICES.map((name) => ({ in: 'test/libraries/command/stand-in-service.ts', out: name })),
    outdir: join(root, 'dist'),
    tsconfig: 'tsconfig.base.json',
    bundle: true,
    format: 'esm',
    platform: 'node',
    mainFields: ['es2015', 'main'],
    external: ['@nestjs/microservices', '@nestjs/platform-express', '@nestjs/websockets'],
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  });
  return {
    root,
    run: (...args) => new Run(root, args),
    write(name, content) {
      writeFileSync(join(root, name), content);
      return join(root, name);
    },
    remove: () => rmSync(root, { recursive: true }),
  };
}

/** One invocation of the command, in a process group of its own that is killed on disposal. */
class Run {
  lines = [];
  child;
  /** The exit code, once every process that shares the output has ended. */
  ended;

  constructor(root, args) {
    const env = { OS_NEUTRON_CONFIG_DIR: root, OS_DEUTERON__SERVICES: SERVICES.join() };
    this.child = spawn(process.execPath, ['bin/deuteron.js', ...args], { cwd: root, env, detached: true });
    // Also bounds a test that waits for an end that never comes.
    const watchdog = setTimeout(() => this.killAll(), 60_000);
    createInterface(this.child.stderr).on('line', (line) => this.lines.push(line));
    this.child.stdout.resume();
    this.ended = once(this.child, 'close')
      .then(([code]) => code)
      .finally(() => clearTimeout(watchdog));
  }

  logs(pattern) {
    const records = this.lines.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
    return records.filter(({ msg }) => msg.match(pattern));
  }

  /** Waits for the `count`th log record whose message matches. */
  logged(pattern, count = 1) {
    return eventually(() => {
      const record = this.logs(pattern)[count - 1];
      if (!record) throw new Error(`Nothing logged matches ${pattern}:\n${this.lines.join('\n')}`);
      return record;
    });
  }

  async [Symbol.asyncDispose]() {
    this.killAll();
    await this.ended;
  }

  private killAll() {
    if (!this.child.stderr.readableEnded) process.kill(-this.child.pid, 'SIGKILL');
  }
}
