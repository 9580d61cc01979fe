import { labelOf, type OptionName, type Setting } from './ini.js';
import { declaredOptions, qualify } from './options.js';
import { BadValue } from './values.js';

const VARIABLE = /\\\$|\$\$|\$([a-z_][\w.]*)|\$\{([a-z_][\w.]*)\}/gi;

/** All that the files and the environment say, as text: which setting wins, and what its `$variables` stand for. */
export class Settings {
  constructor(
    private readonly files: readonly (readonly Setting[])[],
    private readonly overrides: readonly Setting[],
  ) {}

  /** With a further file, which beats the others. */
  followedBy(file: readonly Setting[]): Settings {
    return new Settings([...this.files, file], this.overrides);
  }

  /** Without any setting of an option that goes by `names`. */
  without(names: readonly OptionName[]): Settings {
    const labels = new Set(names.map(labelOf));
    const others = (settings: readonly Setting[]) => settings.filter((each) => !labels.has(labelOf(each)));
    return new Settings(this.files.map(others), others(this.overrides));
  }

  all(): Setting[] {
    return [...this.files.flat(), ...this.overrides];
  }

  /**
   * The settings of an option that goes by `names`, the one that wins last. The environment replaces the files, a later
   * file beats an earlier one, and within a file the current name beats a former one.
   */
  find(names: readonly OptionName[]): Setting[] {
    const named = (settings: readonly Setting[]) =>
      names
        .toReversed()
        .flatMap(({ section, name }) => settings.filter((each) => each.name === name && each.section === section));
    const overrides = named(this.overrides);
    return overrides.length > 0 ? overrides.slice(-1) : this.files.flatMap(named);
  }

  /** Replaces `$name`, `${name}` and `${section.name}` in the text of `option`. `$$` and `\$` are a dollar sign. */
  expand(text: string, option: OptionName, trail: readonly string[] = []): string {
    if (trail.includes(labelOf(option))) throw new BadValue('has $variables that refer to each other in a circle');
    return text.replace(VARIABLE, (_match, bare?: string, braced?: string) => {
      const reference = bare ?? braced;
      if (reference === undefined) return '$';
      const target = this.lookUp(qualify(reference, option.section)) ?? this.lookUp(qualify(reference, 'DEFAULT'));
      if (!target) throw new BadValue('has a $variable that names no option (write $$ for a dollar sign)');
      return this.expand(target.text, target, [...trail, labelOf(option)]);
    });
  }

  private lookUp(wanted: OptionName): (OptionName & { text: string }) | undefined {
    const declared = declaredOptions().find((option) => labelOf(option) === labelOf(wanted));
    const setting = this.find(declared?.names ?? [wanted]).at(-1);
    if (setting) return { ...wanted, text: setting.text };
    return declared && { ...wanted, text: asText(declared.default) };
  }
}

function asText(value: unknown): string {
  if (Array.isArray(value)) return value.join(',');
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? String(value) : '';
}
