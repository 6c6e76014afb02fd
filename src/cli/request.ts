import { cleanPath } from '../linux/paths.ts';
import type { Scope } from '../declared/selection.ts';
import { parseSelector } from '../declared/selector.ts';
import { parseIgnores } from '../report/ignore.ts';
import { findRule, RULES } from '../rules/all.ts';
import type { Rule } from '../rules/rule.ts';
import { PROBE_MODES, type ProbeOptions, type Request } from '../engine/request.ts';
import { parseDuration } from '../shared/duration.ts';
import { UserError } from '../shared/errors.ts';
import { BINARY_NAME, COMMAND } from '../shared/plugin.ts';
import type { Status } from '../shared/status.ts';
import { nearMisses } from '../shared/text.ts';
import { parseAssumptions } from './assumptions.ts';
import { DEFAULTS } from './commands.ts';
import { choose } from './parse.ts';
import { namesTarget, parseNamespace, parseTargets } from './targets.ts';
import type { FlagValues } from './tokens.ts';

const LONGEST_PROBE_MS = 3_600_000;

/** The values of a command's flags. */
export class Options {
  readonly values: FlagValues;
  readonly #env: NodeJS.ProcessEnv;

  constructor(values: FlagValues, env: NodeJS.ProcessEnv) {
    this.values = values;
    this.#env = env;
  }

  /** An empty value counts as none, as in kubectl. */
  text(name: string): string | undefined {
    const value = this.values[name];
    return typeof value === 'string' && value !== '' ? value : undefined;
  }

  list(name: string): readonly string[] {
    const value = this.values[name];
    return typeof value === 'object' ? value : [];
  }

  has(name: string): boolean {
    return this.values[name] === true;
  }

  /** A flag that can also be set in the environment, with the name to blame for a bad value. */
  setting(name: string): { value: string | undefined; source: string } {
    const variable = `${BINARY_NAME}-${name}`.toUpperCase().replaceAll('-', '_');
    const value = this.text(name);
    return value === undefined
      ? { value: this.#env[variable] || undefined, source: variable }
      : { value, source: `--${name}` };
  }
}

export function requireRule(id: string): Rule {
  const rule = findRule(id);
  if (rule) return rule;
  const [guess] = nearMisses(
    id,
    RULES.map((each) => each.id),
  );
  throw new UserError(`unknown rule "${id}"; ${guess ? `did you mean ${guess}?` : `${COMMAND} rules lists them`}`);
}

export function requestFor(
  command: 'explain' | 'audit' | 'fix',
  words: readonly string[],
  options: Options,
  status: Status,
): Request {
  const inputs = options.list('filename');
  // An unset shell variable must not widen a command to other pods than were meant.
  if (words.includes('')) throw new UserError(`${command} was given an empty name`);
  if (inputs.includes('')) throw new UserError('-f was given an empty name');
  for (const flag of ['live', 'recursive']) {
    if (options.has(flag) && inputs.length === 0) throw new UserError(`--${flag} goes with -f`);
  }
  const files =
    inputs.length > 0 ? { inputs, recursive: options.has('recursive'), live: options.has('live') } : undefined;
  const probeFlag = options.text('probe');
  if (files && (probeFlag === 'exec' || (probeFlag === 'always' && !files.live))) {
    throw new UserError(
      probeFlag === 'exec'
        ? '--probe=exec needs running pods, and -f gives none'
        : '--probe=always needs a cluster; with -f, add --live',
    );
  }
  const path = options.values.path;
  if (typeof path === 'string' && !path.startsWith('/'))
    throw new UserError(`--path takes an absolute path in the container, not "${path}"`);
  const ignores = options.list('ignore').flatMap(parseIgnores);
  for (const { rule } of ignores) requireRule(rule);

  return {
    scope: scopeOf(command, words, options, files !== undefined),
    files,
    assumptions: parseAssumptions(options.text('kube-version'), options.list('feature-gates'), status),
    probe: probeOptionsOf(options),
    report: {
      detailed: command !== 'audit',
      container: options.text('container'),
      tracedPath: typeof path === 'string' ? cleanPath(path) : undefined,
      ignores,
    },
  };
}

function scopeOf(
  command: 'explain' | 'audit' | 'fix',
  words: readonly string[],
  options: Options,
  hasFiles: boolean,
): Scope {
  const selectorText = options.text('selector');
  const selector = selectorText === undefined ? undefined : parseSelector(selectorText);
  const allNamespaces = options.has('all-namespaces');
  if (command === 'audit') {
    if (namesTarget(words)) {
      if (hasFiles)
        return {
          targets: parseTargets(words),
          selector,
          namespace: options.text('namespace'),
          allNamespaces,
          audit: true,
        };
      throw new UserError(`audit takes a namespace; for one workload, run ${COMMAND} explain ${words.join(' ')}`);
    }
    const positional = parseNamespace(words, undefined);
    if (allNamespaces && positional !== undefined)
      throw new UserError(`-A means every namespace, and "${positional}" was given too`);
    // As in kubectl, -A wins over -n, which an alias may add.
    return {
      targets: [],
      selector,
      namespace: allNamespaces ? undefined : parseNamespace(words, options.text('namespace')),
      allNamespaces,
      audit: true,
    };
  }
  const targets = parseTargets(words);
  if (!hasFiles && !selector && targets.every(({ name }) => name === undefined)) {
    throw new UserError(
      `${command} needs a name or -l, as in "${COMMAND} ${command} ${words[0] ?? 'pod'} web-0"; for a whole namespace, run "${COMMAND} audit"`,
    );
  }
  return { targets, selector, namespace: options.text('namespace'), allNamespaces: false, audit: false };
}

function probeOptionsOf(options: Options): ProbeOptions {
  const mode = options.setting('probe');
  const { value: timeout = DEFAULTS.probeTimeout, source: timeoutSource } = options.setting('probe-timeout');
  const timeoutMs = parseDuration(timeout);
  if (!timeoutMs || timeoutMs < 0 || timeoutMs > LONGEST_PROBE_MS)
    throw new UserError(`${timeoutSource} takes a duration up to 1h, such as 30s or 2m, not "${timeout}"`);
  const { value: maxNodes = DEFAULTS.maxNodes, source: maxNodesSource } = options.setting('max-nodes');
  if (!/^\d+$/.test(maxNodes)) throw new UserError(`${maxNodesSource} takes a whole number, not "${maxNodes}"`);
  return {
    mode: choose(mode.source, mode.value ?? 'auto', PROBE_MODES),
    image: options.setting('probe-image').value ?? DEFAULTS.image,
    namespace: options.setting('probe-namespace').value,
    timeoutMs,
    maxNodes: Number(maxNodes),
  };
}
