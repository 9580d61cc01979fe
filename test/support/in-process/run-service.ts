/** What each application's `main.ts` asked to run, by name. */
export const definitions = new Map();

/** Stands in for the product's `runService`, which would take over the process with its signals and its exit. */
export async function runService(definition: { name: string }): Promise<void> {
  definitions.set(definition.name, definition);
}
