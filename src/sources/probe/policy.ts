import { type PolicyAnswer, policyKey } from '../../linux/observation.ts';

const ROW = /^(\S+) (\S+) (dir|file) ([01]) ([01]) ([01])$/;

/** Each row is "DOMAIN TYPE CLASS READ WRITE READ-WITH-FOREIGN-CATEGORIES". */
export function parsePolicy(rows: readonly string[]): Map<string, PolicyAnswer> {
  const policy = new Map<string, PolicyAnswer>();
  for (const row of rows) {
    const [, domain, type, kind, read, write, foreign] = ROW.exec(row) ?? [];
    if (domain === undefined || type === undefined) continue;
    policy.set(policyKey(domain, type, kind === 'dir' ? 'directory' : 'file'), {
      read: read === '1',
      write: write === '1',
      heedsCategories: read === '1' && foreign === '0',
    });
  }
  return policy;
}
