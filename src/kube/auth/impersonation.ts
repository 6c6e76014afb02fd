import { UserError } from '../../shared/errors.ts';
import type { UserEntry } from '../config/kubeconfig-format.ts';

export type Headers = Readonly<Record<string, string | string[]>>;

export function impersonationHeaders(user: UserEntry): Headers {
  const { as: name, 'as-uid': uid, 'as-groups': groups = [], 'as-user-extra': extras = {} } = user;
  if (!name) {
    if (!uid && groups.length === 0 && Object.keys(extras).length === 0) return {};
    throw new UserError('a group, uid or extra can be impersonated only together with a user: add --as');
  }
  return {
    'Impersonate-User': headerValue(name),
    ...(uid && { 'Impersonate-Uid': headerValue(uid) }),
    ...(groups.length > 0 && { 'Impersonate-Group': groups.map(headerValue) }),
    ...Object.fromEntries(
      Object.entries(extras).map(([key, values]) => [`Impersonate-Extra-${headerName(key)}`, values.map(headerValue)]),
    ),
  };
}

function headerName(key: string): string {
  return encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29');
}

/** Node writes a header as Latin-1, and the server reads it as UTF-8. */
function headerValue(text: string): string {
  if (/\p{Cc}/u.test(text)) throw new UserError(`cannot impersonate ${JSON.stringify(text)}: it is not printable`);
  return Buffer.from(text).toString('latin1');
}
