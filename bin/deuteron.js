#!/usr/bin/env node
// Plain JavaScript that an old Node can still read, so that it can say what is missing.
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { fileURLToPath } from 'node:url';

const NEEDED_NODE = 24;
const cli = new URL('../dist/cli.js', import.meta.url);
// Where "npm start" puts a newer Node when the host's is too old.
const privateNode = new URL('../.state/node/bin/node', import.meta.url);

function refuse(message) {
  console.error(`deuteron: ${message}`);
  process.exit(1);
}

function runWith(node) {
  const child = spawn(fileURLToPath(node), [fileURLToPath(cli), ...process.argv.slice(2)], { stdio: 'inherit' });
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => child.kill(signal));
  child.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
}

if (!existsSync(cli)) {
  refuse('This checkout is not built yet. Run "npm ci" in it.');
} else if (parseInt(process.versions.node, 10) >= NEEDED_NODE) {
  import(cli.href);
} else if (existsSync(privateNode)) {
  runWith(privateNode);
} else {
  refuse(
    `Node ${NEEDED_NODE} or later is needed, and this is ${process.version}. Install it (from nodejs.org, or with ` +
      `"micromamba create -n node -c conda-forge nodejs=${NEEDED_NODE}") and put it first in PATH.`,
  );
}
