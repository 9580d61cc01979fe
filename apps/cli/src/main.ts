import { isSelfExplanatory } from '@deuteron/platform/runtime';
import { createProgram } from './program.js';

try {
  await createProgram().parseAsync();
} catch (error) {
  if (!isSelfExplanatory(error)) throw error;
  console.error(`deuteron: ${error.message}`);
  process.exit(1);
}
