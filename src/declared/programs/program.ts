import { atLeast, parseVersion } from '../../shared/version.ts';

export type Reaction = 'refuses' | 'warns' | 'ignores';

/** What is known of one program: how to recognise it, and what it demands of its storage. */
export interface Program {
  readonly name: string;
  /** Matches the last part of an image's name. */
  readonly images: RegExp;
  /** The names of its server's executable. */
  readonly servers: readonly string[];
  /** Other executables of its image. A container that runs one of them is no server. */
  readonly tools: readonly string[];
  /** Variables that only its image takes, for an image of another name. */
  readonly variables?: RegExp;
  /** Words that only its log has. */
  readonly signature?: RegExp;
  readonly data?: DataDirectory;
  /** The directories of its own image that it must write to, and whose contents it can do without. */
  readonly scratch?: readonly string[];
  /** The directories in which its own image ships files that it needs. */
  readonly ships?: readonly string[];
}

export interface DataDirectory {
  /** The flag that sets it, without its dashes, and the variable that does so otherwise. */
  readonly flag?: string;
  readonly variable?: string;
  /** Where its own image keeps it. Several where that changed, and the version is not known. */
  readonly usual?: (major: number | undefined) => readonly string[];
  /** What its own image is sure to declare as a VOLUME. */
  readonly volumes?: (major: number | undefined) => readonly string[];
  /** What to call a directory for it beneath a volume's root, if not `data`. */
  readonly subdirectory?: string;
  /** An entry that shows that the directory holds its data. */
  readonly marker?: string;
  /** Set where its user must own the directory. */
  readonly owned?: boolean;
  readonly mode?: ModeDemand;
}

export interface ModeDemand {
  /** The first is the one to advise. */
  readonly allowed: readonly [number, ...number[]];
  /** What each version does about another mode, newest first. */
  readonly reactions: readonly { readonly since: string; readonly reaction: Reaction }[];
  /** Names the versions that refuse, where not all do. */
  readonly strictVersions?: string;
  /** Set where the entrypoint of its own image sets the mode at each start. */
  readonly setByEntrypoint?: boolean;
  /** What it logs, for the rule's page. */
  readonly symptoms: readonly string[];
}

export function reactionTo({ reactions }: ModeDemand, versionText: string | undefined): Reaction | undefined {
  if (reactions.length === 1) return reactions[0]?.reaction;
  const version = parseVersion(versionText ?? '');
  return version && reactions.find(({ since }) => atLeast(version, since))?.reaction;
}
