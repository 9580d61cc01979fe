export type Resolved<Pending> = { -readonly [Name in keyof Pending]: Awaited<Pending[Name]> };

/** `Promise.all` whose results have names. */
export async function allNamed<Pending extends Readonly<Record<string, unknown>>>(
  pending: Pending,
): Promise<Resolved<Pending>> {
  const values = await Promise.all(Object.values(pending));
  return Object.fromEntries(Object.keys(pending).map((name, index) => [name, values[index]])) as Resolved<Pending>;
}
