import { valueOf } from '../shared/fact.ts';
import { loggedErrorOf } from '../model/failure/logged-fault.ts';
import type { Container } from '../model/pod/pod.ts';

const OWNER_OR_MODE = /\b[lf]?(chown|chmod|chgrp)\b|changing (ownership|permissions|group)/i;

/** Whether a container fails in changing the owner or the mode of a file, which must therefore exist. */
export function failsToChangeOwnerOrMode(container: Container): boolean {
  return OWNER_OR_MODE.test(valueOf(loggedErrorOf(container))?.line ?? '');
}
