import type { Options } from 'yargs';

const TEXT = { type: 'string', requiresArg: true } as const;
const RARE_TEXT = { ...TEXT, hidden: true } as const;
const RARE_LIST = { ...RARE_TEXT, array: true } as const;
const RARE_SWITCH = { type: 'boolean', hidden: true } as const;

/** All of kubectl's global flags: it parses none of them for a plugin. */
export const CONNECTION_FLAGS = {
  kubeconfig: { ...TEXT, describe: 'The kubeconfig file to use' },
  context: { ...TEXT, describe: 'The kubeconfig context to use' },
  namespace: { ...TEXT, alias: 'n', describe: "The namespace, instead of the context's" },
  as: { ...TEXT, describe: 'The user to impersonate' },

  cluster: RARE_TEXT,
  user: RARE_TEXT,
  server: { ...RARE_TEXT, alias: 's' },
  token: RARE_TEXT,
  'as-group': RARE_LIST,
  'as-uid': RARE_TEXT,
  'as-user-extra': RARE_LIST,
  username: RARE_TEXT,
  password: RARE_TEXT,
  'client-certificate': RARE_TEXT,
  'client-key': RARE_TEXT,
  'certificate-authority': RARE_TEXT,
  'insecure-skip-tls-verify': RARE_SWITCH,
  'tls-server-name': RARE_TEXT,
  'request-timeout': RARE_TEXT,
  'disable-compression': RARE_SWITCH,
  kuberc: RARE_TEXT,
  v: RARE_TEXT,

  // These have no effect here. They are accepted so that an alias or a wrapper of kubectl keeps working.
  'cache-dir': RARE_TEXT,
  'match-server-version': RARE_SWITCH,
  'warnings-as-errors': RARE_SWITCH,
  vmodule: RARE_TEXT,
  'log-flush-frequency': RARE_TEXT,
  profile: RARE_TEXT,
  'profile-output': RARE_TEXT,
} as const satisfies Record<string, Options>;

type FlagValue<Flag> = Flag extends { array: true } ? string[] : Flag extends { type: 'boolean' } ? boolean : string;

export type ConnectionFlags = {
  readonly [Name in keyof typeof CONNECTION_FLAGS]?: FlagValue<(typeof CONNECTION_FLAGS)[Name]>;
};
