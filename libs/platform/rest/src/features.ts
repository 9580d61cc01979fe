export interface Extension {
  readonly alias: string;
  readonly name: string;
  readonly updated: string;
  readonly description: string;
}

/** An application adds a member whose type is the union of its names, by declaration merging. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface FeatureNames {}

/** What `Features` can be asked about, such as an extension's alias. */
export type Feature = FeatureNames[keyof FeatureNames];

/** Which extensions the configuration turns on. Routes and attributes that name one exist only while it is on. */
export abstract class Features {
  abstract readonly advertised: readonly Extension[];
  abstract has(alias: Feature): boolean;

  /** Whether something that may name an extension is served. */
  serves({ extension }: { readonly extension?: Feature }): boolean {
    return extension === undefined || this.has(extension);
  }
}
