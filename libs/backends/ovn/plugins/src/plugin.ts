import { Kind, type AnyKind, type Extension, type Identified } from '@deuteron/backends/ovn/engine';
import type { Finding } from '@deuteron/core/diagnosis';
import type { Plugin, PluginBackend } from '@deuteron/core/extensions';
import type { ChangeKind } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';

/** Returns the kind with an extension added, or as it is if the extension is for another kind. */
export type KindExtension = (kind: AnyKind) => AnyKind;

export function extending<State extends Identified>(
  target: Kind<State>,
  extension: Extension<NoInfer<State>>,
): KindExtension {
  return (kind) => (kind instanceof Kind && kind.name === target.name ? kind.with(extension) : kind);
}

/** The logical flow of an ACL that a traced packet matched at a port. */
export interface MatchedAcl {
  readonly portId: string;
  readonly match: string;
  readonly priority: number;
  readonly passed: boolean;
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
  /** Says for `deuteron trace` what the ACL stands for, if it is the plugin's. */
  readonly explainAcl?: (session: Session, acl: MatchedAcl) => Promise<Finding | undefined>;
}
