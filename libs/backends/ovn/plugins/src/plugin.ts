import { Kind, type AnyKind, type Extension, type Identified } from '@deuteron/backends/ovn/engine';
import type { Plugin, PluginBackend } from '@deuteron/core/extensions';
import type { ChangeKind } from '@deuteron/model';

/** Returns the kind with an extension added, or as it is if the extension is for another kind. */
export type KindExtension = (kind: AnyKind) => AnyKind;

export function extending<State extends Identified>(target: Kind<State>, extension: Extension<State>): KindExtension {
  return (kind) => (kind instanceof Kind && kind.name === target.name ? kind.with(extension) : kind);
}

/** OVN's side of a service plugin. While the plugin is off, its tables are not read and its rows are left alone. */
export interface OvnPlugin {
  readonly plugin: Plugin;
  /** For a plugin that `needsBackend`. */
  readonly backend?: PluginBackend;
  /** The plugin's kinds of key that the translator must hear of. */
  readonly changeKinds: readonly ChangeKind[];
  /** They are repaired after core's, so they may refer to those. */
  readonly kinds?: readonly AnyKind[];
  readonly extensions?: readonly KindExtension[];
}
