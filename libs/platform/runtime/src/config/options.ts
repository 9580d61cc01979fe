/**
 * Options are declared as classes beside the code that reads them: a property is an option, and its initial value the
 * default. The decorators also fill a registry, which tells known options from unknown ones.
 */
import { normalSection, type OptionName } from './ini.js';
import type { OptionType } from './values.js';

export type OptionsClass<T extends object = object> = new () => T;

export interface OptionTraits {
  /** Earlier names that still work: `name` in the same section, or `section.name`. */
  readonly formerly?: readonly string[];
  /** The value never appears in a message. */
  readonly secret?: boolean;
  /** Reading the class fails when the option has no value. Declare the property as `name!: string`. */
  readonly required?: boolean;
}

interface Property extends OptionTraits {
  readonly name: string;
  readonly type: OptionType;
  readonly help: string;
}

export interface DeclaredOption extends Property, OptionName {
  readonly declaredBy: OptionsClass;
  readonly default: unknown;
  /** The current name, then the former ones. */
  readonly names: readonly OptionName[];
}

const properties = new Map<object, Property[]>();
const sections = new Map<OptionsClass, Set<string>>();

/** Places a class in a section. Subclasses inherit options, so one base class can serve several sections. */
export function Section(section: string): (target: OptionsClass) => void {
  return (target) => {
    sections.set(target, (sections.get(target) ?? new Set<string>()).add(normalSection(section)));
  };
}

function optionDecorator(type: OptionType) {
  return (help: string, traits: OptionTraits = {}) =>
    (prototype: object, name: string): void => {
      properties.set(prototype, [...(properties.get(prototype) ?? []), { ...traits, name, type, help }]);
    };
}

export const StringOption = optionDecorator('string');
export const IntOption = optionDecorator('integer');
export const FloatOption = optionDecorator('float');
export const BoolOption = optionDecorator('boolean');
/** `a, b, c`, read as `string[]`. */
export const ListOption = optionDecorator('list');
/** A key that may repeat, in one file or several, read as `string[]`. */
export const MultiOption = optionDecorator('multi');
/** `a:1, b:2`, read as `Record<string, string>`. */
export const DictOption = optionDecorator('dict');

export function sectionOf(target: OptionsClass): string {
  const [section] = sections.get(target) ?? [];
  if (!section) throw new TypeError(`${target.name} needs a @Section decorator`);
  return section;
}

export function optionsOf(target: OptionsClass, section: string): DeclaredOption[] {
  const defaults = new target();
  const byName = new Map(inheritedProperties(defaults).map((property) => [property.name, property]));
  return [...byName.values()].map((property) => ({
    ...property,
    section,
    declaredBy: target,
    default: Reflect.get(defaults, property.name) as unknown,
    names: [property.name, ...(property.formerly ?? [])].map((name) => qualify(name, section)),
  }));
}

/** Every option of the classes that this process has loaded. */
export function declaredOptions(): DeclaredOption[] {
  return [...sections].flatMap(([target, names]) => [...names].flatMap((section) => optionsOf(target, section)));
}

/** Reads `section.name`, or a bare name in the given section. */
export function qualify(reference: string, section: string): OptionName {
  const dot = reference.indexOf('.');
  return {
    section: dot < 0 ? section : normalSection(reference.slice(0, dot)),
    name: reference.slice(dot + 1).toLowerCase(),
  };
}

function inheritedProperties(object: object): Property[] {
  const prototype = Reflect.getPrototypeOf(object);
  return prototype ? [...inheritedProperties(prototype), ...(properties.get(prototype) ?? [])] : [];
}
