export interface Extension {
  readonly alias: string;
  readonly name: string;
  readonly updated: string;
  readonly description: string;
}

/** Which extensions the configuration turns on. Routes and attributes that name one exist only while it is on. */
export abstract class Features {
  abstract readonly advertised: readonly Extension[];
  abstract has(alias: string): boolean;

  /** Whether something that may name an extension is served. */
  serves({ extension }: { readonly extension?: string }): boolean {
    return extension === undefined || this.has(extension);
  }
}
