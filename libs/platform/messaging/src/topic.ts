import type { Target } from './target.js';

/** A topic together with its methods. Spread it to address it: `{ ...TOPIC, server: host }`. */
export interface Topic<Methods> extends Target {
  /** Only the compiler reads this. It is never set. */
  readonly methods?: Methods;
}

/**
 * Declares a topic for its callers and its controller alike. Each of `Methods` is named as it is on the wire, takes
 * the class that validates its arguments, or nothing, and returns its reply.
 */
export function defineTopic<Methods>(address: Omit<Target, 'server'>): Topic<Methods> {
  return address;
}

export type MethodsOf<T> = T extends Topic<infer Methods> ? Methods : never;

export type ArgumentsOf<Method> = Method extends () => unknown
  ? Record<string, never>
  : Method extends (args: infer Arguments extends object) => unknown
    ? Arguments
    : never;

export type ReplyOf<Method> = Method extends (args: never) => infer Reply ? Reply : never;

/** One of a topic's methods with the arguments that belong to it, for code that chooses the method at run time. */
export type RequestTo<T, Methods = MethodsOf<T>> = {
  [Name in keyof Methods]: { readonly method: Name; readonly args: ArgumentsOf<Methods[Name]> };
}[keyof Methods];
