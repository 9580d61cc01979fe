/** The closing section of a command's help, from command lines and what each does. */
export function examples(purposes: Record<string, string>): string {
  const entries = Object.entries(purposes).map(([line, purpose]) => `  # ${purpose}\n  ${line}`);
  return `\nExamples:\n${entries.join('\n\n')}`;
}

/** A section of help with names in one column and what they are in the other. */
export function listing(title: string, entries: Record<string, string>): string {
  const width = Math.max(...Object.keys(entries).map((name) => name.length));
  const lines = Object.entries(entries).map(([name, meaning]) => `  ${name.padEnd(width)}  ${meaning}`);
  return `\n${title}:\n${lines.join('\n')}`;
}
