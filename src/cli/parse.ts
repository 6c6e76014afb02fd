import yargs, { type Argv } from 'yargs';
import { UserError } from '../shared/errors.ts';
import { COMMAND } from '../shared/plugin.ts';
import { listOf, nearMisses } from '../shared/text.ts';
import { COMMAND_NAMES, COMMANDS, flagsOf, isCommandName, seeHelp, type CommandName, type Flags } from './commands.ts';
import { tokenize, type FlagToken } from './tokens.ts';

export type FlagValues = Readonly<Record<string, string | boolean | readonly string[] | undefined>>;

export type Invocation =
  | { readonly action: CommandName; readonly words: readonly string[]; readonly values: FlagValues }
  | { readonly action: 'help'; readonly topic?: CommandName }
  | { readonly action: 'version' };

const PARSER = {
  'parse-numbers': false,
  'parse-positional-numbers': false,
  'greedy-arrays': false,
  'camel-case-expansion': false,
  'dot-notation': false,
  'boolean-negation': false,
  'strip-aliased': true,
};
const TRUE = /^(1|t|T|true|True|TRUE)$/;
const FALSE = /^(0|f|F|false|False|FALSE)$/;

export function parseArguments(args: readonly string[]): Invocation {
  const { words, flags } = tokenize(args, flagsOf());
  const [first, ...rest] = words;
  const has = (name: string): boolean => flags.some((flag) => flag.name === name);
  if (first === 'help' || has('help')) return { action: 'help', topic: [first, rest[0]].find(isCommandName) };
  if (first === 'version' || has('version')) return { action: 'version' };
  if (first === undefined && flags.length === 0) return { action: 'help' };
  if (!isCommandName(first)) throw new UserError(unknownCommand(first));

  const known = flagsOf(first);
  // As in kubectl, the last of a repeated flag counts.
  const counted = flags.filter(
    (flag, index) => known[flag.name]?.array || flags.findLastIndex(({ name }) => name === flag.name) === index,
  );
  const spelled = counted.map((flag) => spell(flag, known, first));
  const {
    _: _words,
    $0: _script,
    ...values
  } = yargs(spelled).parserConfiguration(PARSER).help(false).version(false).options(known).fail(false).parseSync();
  return { action: first, words: rest, values: values as FlagValues };
}

function unknownCommand(word: string | undefined): string {
  if (word === undefined) return `give a command: ${COMMAND_NAMES.join(', ')}; ${seeHelp()}`;
  const [guess] = nearMisses(word, COMMAND_NAMES);
  return `unknown command "${word}"; ${guess ? `did you mean ${guess}?` : `for a pod, run ${COMMAND} explain POD, or ${seeHelp()}`}`;
}

/** The flag as `--name=value`, which yargs reads in only one way. */
function spell({ name, typed, value, known: isFlag }: FlagToken, known: Flags, command: CommandName): string {
  const flag = Object.hasOwn(known, name) ? known[name] : undefined;
  if (!flag) {
    const [guess] = isFlag ? [] : nearMisses(name, Object.keys(known));
    const owners = COMMAND_NAMES.filter((other) => isFlag && name in flagsOf(other));
    if (owners.length > 0) throw new UserError(`${typed} is a flag of ${listOf(owners)}, not of ${command}`);
    throw new UserError(`unknown flag ${typed}; ${guess ? `did you mean --${guess}?` : seeHelp(command)}`);
  }
  if (flag.type === 'boolean') {
    if (value !== undefined && !TRUE.test(value) && !FALSE.test(value))
      throw new UserError(`${typed} takes true or false, not "${value}"`);
    return `--${name}=${!FALSE.test(value ?? '')}`;
  }
  if (value === undefined) throw new UserError(`${typed} needs a value`);
  if (flag.choices) choose(typed, value, flag.choices.map(String));
  return `--${name}=${value}`;
}

export function choose<Choice extends string>(what: string, value: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((each) => each === value);
  if (choice === undefined)
    throw new UserError(`${what} takes ${choices.join(', ').replace(/, (?=[^,]*$)/, ' or ')}, not "${value}"`);
  return choice;
}

const EXIT_CODES = `Exit codes: 0, nothing at --fail-on or above; 1, something is; 2, it could not run or refused some input; 3, with --strict, something is unchecked.`;

export function helpText(topic: CommandName | undefined, width: number): Promise<string> {
  const parser: Argv = yargs([]).scriptName(COMMAND).locale('en').wrap(Math.min(width, 100)).version(false).help(false);
  const examplesOf = (name: CommandName) =>
    COMMANDS[name].examples.map(([args, meaning]): [string, string] => [`$0 ${args}`, meaning]);
  if (!topic) {
    parser.usage('What is really mounted in a pod, why, and what to change.\n\nUsage: $0 COMMAND');
    for (const name of COMMAND_NAMES) parser.command(name, COMMANDS[name].summary);
    parser.command('version', 'Print the version');
    return parser
      .example(COMMAND_NAMES.flatMap((name) => examplesOf(name).slice(0, 1)))
      .epilogue(`For a command's flags: $0 COMMAND --help`)
      .getHelp();
  }
  const { summary, usage, flags } = COMMANDS[topic];
  for (const [heading, group] of Object.entries(flags)) {
    const described = Object.entries(group).map(([name, { alias, hidden, describe, choices }]) => {
      return [
        name,
        { alias, hidden, describe: choices ? describe?.replace(/( \(.*\))?$/, `: ${choices.join('|')}$1`) : describe },
      ] as const;
    });
    parser.options(Object.fromEntries(described)).group(Object.keys(group), heading);
  }
  parser.usage(`${summary}.\n\nUsage: $0 ${usage}`).example(examplesOf(topic));
  return (topic === 'explain' || topic === 'audit' ? parser.epilogue(EXIT_CODES) : parser).getHelp();
}
