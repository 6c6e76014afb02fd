import type { Program } from './program.ts';

const etcd: Program = {
  name: 'etcd',
  images: /(^|-)etcd(-(amd64|arm64|arm|ppc64le|s390x))?$/,
  servers: ['etcd'],
  tools: ['etcdctl', 'etcdutl'],
  data: {
    flag: 'data-dir',
    variable: 'ETCD_DATA_DIR',
    // From its pkg/fileutil, compared tag by tag.
    mode: {
      allowed: [0o700],
      reactions: [
        { since: '3.4.13', reaction: 'warns' },
        { since: '3.4.10', reaction: 'refuses' },
        { since: '3.4.0', reaction: 'ignores' },
        { since: '3.3.25', reaction: 'warns' },
        { since: '3.3.23', reaction: 'refuses' },
        { since: '0.0.0', reaction: 'ignores' },
      ],
      strictVersions: '3.3.23, 3.3.24 and 3.4.10 to 3.4.12',
      symptoms: [
        '`cannot access data directory: directory "/var/lib/etcd","drwxr-xr-x" exist without desired file permission "-rwx------"`',
        '`check file permission` among the warnings of etcd',
      ],
    },
  },
};

export const PROGRAMS: readonly Program[] = [etcd];
