import { isSelfExplanatory } from '@deuteron/platform/runtime';
import { NEUTRON_TOOLS } from './neutron-tools/index.js';
import { createProgram } from './program.js';

const args = process.argv.slice(2);
const tool = NEUTRON_TOOLS.get(args[0])?.();
const program = tool ?? createProgram();

try {
  await program.parseAsync(tool ? args.slice(1) : args, { from: 'user' });
} catch (error) {
  if (!isSelfExplanatory(error)) throw error;
  console.error(`${program.name()}: ${error.message}`);
  process.exit(1);
}
