import type { DataDirectory, Program } from './program.ts';

function inVolume(directory: string): Pick<DataDirectory, 'usual' | 'volumes'> {
  return { usual: () => [directory], volumes: () => [directory] };
}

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

const postgres: Program = {
  name: 'PostgreSQL',
  images: /^(postgres(ql)?|postgis|pgvector|timescaledb)$/,
  servers: ['postgres', 'postmaster'],
  tools: ['psql', 'pg_dump', 'pg_dumpall', 'pg_restore', 'pg_isready', 'pg_basebackup', 'pg_upgrade'],
  variables: /^(PGDATA|POSTGRES_INITDB_ARGS)$/,
  signature: /^initdb: |starting PostgreSQL \d|FATAL: +data directory "/m,
  scratch: ['/var/run/postgresql', '/tmp'],
  data: {
    flag: 'D',
    variable: 'PGDATA',
    // From 18 the image has a directory for each version, beneath a VOLUME at /var/lib/postgresql.
    usual(major) {
      const [old, versioned] = ['/var/lib/postgresql/data', `/var/lib/postgresql/${major ?? 18}/docker`];
      if (major === undefined) return [old, versioned];
      return [major < 18 ? old : versioned];
    },
    volumes: (major) => (major !== undefined && major < 18 ? ['/var/lib/postgresql/data'] : []),
    subdirectory: 'pgdata',
    marker: 'PG_VERSION',
    owned: true,
    mode: {
      allowed: [0o700, 0o750],
      reactions: [{ since: '0.0.0', reaction: 'refuses' }],
      setByEntrypoint: true,
      symptoms: ['`FATAL: data directory "…" has invalid permissions`, at the second start of a pod with an fsGroup'],
    },
  },
};

const mariadb: Program = {
  name: 'MariaDB',
  images: /^mariadb$/,
  servers: ['mariadbd'],
  tools: ['mariadb', 'mariadb-dump', 'mariadb-admin', 'mariadb-backup', 'mysql', 'mysqldump', 'mysqladmin'],
  variables: /^MARIADB_(RANDOM_ROOT_PASSWORD|ALLOW_EMPTY_ROOT_PASSWORD|AUTO_UPGRADE)$/,
  signature: /\] mariadbd: |Starting MariaDB \d|mariadb-install-db/,
  scratch: ['/var/run/mysqld', '/tmp'],
  data: { flag: 'datadir', ...inVolume('/var/lib/mysql'), marker: 'ibdata1' },
};

const mysql: Program = {
  name: 'MySQL',
  images: /^(mysql(-server)?|percona(-server)?)$/,
  servers: ['mysqld'],
  tools: ['mysql', 'mysqldump', 'mysqladmin', 'mysqlsh', 'xtrabackup'],
  variables: /^MYSQL_(RANDOM_ROOT_PASSWORD|ALLOW_EMPTY_PASSWORD|ROOT_HOST)$/,
  signature: /\[MY-\d{6}\] \[Server\]|^mysqld: /m,
  scratch: ['/var/run/mysqld', '/tmp'],
  data: { flag: 'datadir', ...inVolume('/var/lib/mysql'), marker: 'ibdata1' },
};

const mongodb: Program = {
  name: 'MongoDB',
  images: /^mongo(db(-community-server)?)?$/,
  servers: ['mongod'],
  tools: ['mongo', 'mongosh', 'mongos', 'mongodump', 'mongorestore'],
  variables: /^MONGO_INITDB_/,
  signature: /"ctx":"initandlisten"/,
  scratch: ['/tmp'],
  data: { flag: 'dbpath', ...inVolume('/data/db'), marker: 'WiredTiger' },
};

const redis: Program = {
  name: 'Redis',
  images: /^(redis|valkey)$/,
  servers: ['redis-server', 'valkey-server'],
  tools: ['redis-cli', 'valkey-cli', 'redis-sentinel', 'valkey-sentinel'],
  signature: /^\d+:[CMS] \d\d \w{3} \d{4} [\d:.]+ [#*] /m,
  data: { flag: 'dir', usual: () => ['/data'] },
};

const prometheus: Program = {
  name: 'Prometheus',
  images: /^prometheus$/,
  servers: ['prometheus'],
  tools: ['promtool'],
  signature: /msg="Starting Prometheus/,
  data: { flag: 'storage.tsdb.path', ...inVolume('/prometheus'), marker: 'wal' },
};

const nginx: Program = {
  name: 'nginx',
  images: /^nginx$/,
  servers: ['nginx'],
  tools: [],
  signature: /^nginx: \[|\[emerg\] \d+#\d+: /m,
  scratch: ['/var/cache/nginx', '/var/run'],
  ships: ['/etc/nginx'],
};

export const PROGRAMS: readonly Program[] = [etcd, postgres, mariadb, mysql, mongodb, redis, prometheus, nginx];
