import { shellQuote } from '../../shared/text.ts';

/** The command that sets these fields of a PersistentVolume's spec. A null removes one. */
export function patchVolumeCommand(name: string, spec: object): string {
  return `kubectl patch pv ${shellQuote(name)} -p ${shellQuote(JSON.stringify({ spec }))}`;
}
