export type UncheckedReason =
  'forbidden' | 'probe-off' | 'probe-refused' | 'probe-timeout' | 'max-nodes' | 'not-in-files' | 'unsupported';

/** Something that could not be learned. `why` names the flag or permission that would help. */
export interface Unknown {
  readonly state: 'unknown';
  readonly reason: UncheckedReason;
  readonly why: string;
}

export interface Known<T> {
  readonly state: 'known';
  readonly value: T;
}

/** Forbidden is unknown, never absent. */
export type Fact<T> = Known<T> | { readonly state: 'absent' } | Unknown;

export const ABSENT = { state: 'absent' } as const;

export function known<T>(value: T): Known<T> {
  return { state: 'known', value };
}

export function unknown(reason: UncheckedReason, why: string): Unknown {
  return { state: 'unknown', reason, why };
}

export function valueOf<T>(fact: Fact<T> | undefined): T | undefined {
  return fact?.state === 'known' ? fact.value : undefined;
}
