const MASK = '***';
const NAME = String.raw`[\w.-]{0,40}?(?:pass(?:w(?:or)?d|phrase)?|pwd|secret|token|api[_-]?key|(?:access|private|account|secret)[_-]?key(?:[_-]?id)?|credentials?|signature|sig|authorization|cookie)`;
const QUOTED = String.raw`\\"(?:(?!\\").)*(?:\\"|$)|"(?:[^"\\]|\\.)*(?:"|$)|'[^']*(?:'|$)`;
/** A path is left alone: it names a file that holds the credential, and is often the very thing that failed. */
const BARE = String.raw`(?!/[\w.-]+/)(?:(?:Basic|Bearer|Token) )?[^\s,;&"']+`;

const PATTERNS: readonly (readonly [RegExp, string])[] = [
  // user:password@host, with or without a scheme. The password may itself hold an @.
  [/((?:^|[\s"'=(]|:\/\/)[^\s:/@"']{0,200}:)(?!\/\/)[^\s"']{1,500}@(?=[\w[(])(?!sha256:)/g, `$1${MASK}@`],
  [new RegExp(String.raw`(?<![\w/.-])(${NAME}\\?["']?\s*=>?\s*)(?:${QUOTED}|${BARE})`, 'gi'), `$1${MASK}`],
  [new RegExp(String.raw`(["']${NAME}\\?["']\s*:\s*)(?:${QUOTED}|[^\s,}]+)`, 'gi'), `$1${MASK}`],
  // After a bare word and a colon comes prose as often as a value.
  [
    new RegExp(
      String.raw`(?<![\w/.-])(${NAME}:\s*)(?!(?:open|read|write|mkdir|stat|permission|operation|no|not|cannot|failed|is|device)\b)(?:${QUOTED}|${BARE})`,
      'gi',
    ),
    `$1${MASK}`,
  ],
  [new RegExp(String.raw`(\s--${NAME} )(?!-)(?:${QUOTED}|${BARE})`, 'gi'), `$1${MASK}`],
  [/\b(Bearer|Basic) [\w.~+/=-]{12,}/g, `$1 ${MASK}`],
  [/\b(?:eyJ[\w-]{8,}\.[\w-]+\.[\w-]*|(?:AKIA|ASIA)[A-Z\d]{16}|(?:gh[pousr]_|glpat-|xox[abp]-)[\w-]{16,})/g, MASK],
];

/** For text that a program wrote, before it is kept. */
export function maskCredentials(text: string): string {
  return PATTERNS.reduce((masked, [pattern, mask]) => masked.replace(pattern, mask), text);
}
