/** Items that wait in line by project. Projects take turns, and so do the items of one project. */
export class Turns<Item extends { readonly project: string }> {
  readonly #lines = new Map<string, Set<Item>>();

  get isEmpty(): boolean {
    return this.#lines.size === 0;
  }

  /** Each project's items, beginning with the project whose turn it is. */
  lines(): MapIterator<ReadonlySet<Item>> {
    return this.#lines.values();
  }

  first(): Item | undefined {
    return this.#lines.values().next().value?.values().next().value;
  }

  countOf(project: string): number {
    return this.#lines.get(project)?.size ?? 0;
  }

  add(item: Item): void {
    this.#lines.set(item.project, (this.#lines.get(item.project) ?? new Set<Item>()).add(item));
  }

  /** Takes out an item that has had its turn, and sends the rest of its project to the back. */
  remove(item: Item): void {
    const line = this.#lines.get(item.project);
    if (!line?.delete(item)) return;
    this.#lines.delete(item.project);
    if (line.size > 0) this.#lines.set(item.project, line);
  }
}
