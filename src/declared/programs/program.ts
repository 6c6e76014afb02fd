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
  readonly data?: DataDirectory;
}

export interface DataDirectory {
  /** The flag that sets it, without its dashes, and the variable that does so otherwise. */
  readonly flag?: string;
  readonly variable?: string;
  readonly mode?: ModeDemand;
}

export interface ModeDemand {
  /** The first is the one to advise. */
  readonly allowed: readonly [number, ...number[]];
  /** What each version does about another mode, newest first. */
  readonly reactions: readonly { readonly since: string; readonly reaction: Reaction }[];
  /** Names the versions that refuse, where not all do. */
  readonly strictVersions?: string;
  /** What it logs, for the rule's page. */
  readonly symptoms: readonly string[];
}

export function reactionTo({ reactions }: ModeDemand, versionText: string | undefined): Reaction | undefined {
  if (reactions.length === 1) return reactions[0]?.reaction;
  const version = parseVersion(versionText ?? '');
  return version && reactions.find(({ since }) => atLeast(version, since))?.reaction;
}
