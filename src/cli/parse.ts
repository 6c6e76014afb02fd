import { UserError } from '../shared/errors.ts';
import { COMMAND } from '../shared/plugin.ts';
import { listOf, nearMisses } from '../shared/text.ts';
import { COMMAND_NAMES, flagsOf, isCommandName, seeHelp, type CommandName } from './commands.ts';
import { switchValue, tokenize, valuesOf, type FlagToken, type FlagValues } from './tokens.ts';

export type Invocation =
  | { readonly action: CommandName; readonly words: readonly string[]; readonly values: FlagValues }
  | { readonly action: 'help'; readonly topic?: CommandName }
  | { readonly action: 'version' };

export function parseArguments(args: readonly string[]): Invocation {
  const { words, flags } = tokenize(args, flagsOf());
  const [first, ...rest] = words;
  const values = valuesOf(flags, flagsOf());
  if (first === 'help' || values.help) return { action: 'help', topic: [first, rest[0]].find(isCommandName) };
  if (first === 'version' || values.version) return { action: 'version' };
  if (first === undefined && flags.length === 0) return { action: 'help' };

  const command = isCommandName(first) ? first : undefined;
  // The value of a mistyped flag looks like a command, so flags are blamed first.
  for (const flag of flags) requireKnown(flag, command);
  if (!command) throw new UserError(unknownCommand(first));
  for (const flag of flags) requireValue(flag, values, command);
  return { action: command, words: rest, values };
}

function unknownCommand(word: string | undefined): string {
  if (word === undefined) return `give a command: ${COMMAND_NAMES.join(', ')}; ${seeHelp()}`;
  const [guess] = nearMisses(word, COMMAND_NAMES);
  return `unknown command "${word}"; ${guess ? `did you mean ${guess}?` : `for a pod, run ${COMMAND} explain POD, or ${seeHelp()}`}`;
}

function requireKnown({ name, typed }: FlagToken, command: CommandName | undefined): void {
  const known = flagsOf(command);
  if (Object.hasOwn(known, name)) return;
  const owners = COMMAND_NAMES.filter((other) => Object.hasOwn(flagsOf(other), name));
  if (owners.length > 0) throw new UserError(`${typed} is a flag of ${listOf(owners)}, not of ${command}`);
  const [guess] = nearMisses(name, Object.keys(known));
  throw new UserError(`unknown flag ${typed}; ${guess ? `did you mean --${guess}?` : seeHelp(command)}`);
}

function requireValue({ name, typed, value }: FlagToken, values: FlagValues, command: CommandName): void {
  const { type, choices } = flagsOf(command)[name] ?? {};
  if (type === 'boolean') {
    if (switchValue(value) === undefined) throw new UserError(`${typed} takes true or false, not "${value}"`);
  } else if (value === undefined) {
    throw new UserError(`${typed} needs a value`);
  } else if (choices && value !== '' && value === values[name]) {
    choose(typed, value, choices.map(String));
  }
}

export function choose<Choice extends string>(what: string, value: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((each) => each === value);
  if (choice === undefined)
    throw new UserError(`${what} takes ${choices.join(', ').replace(/, (?=[^,]*$)/, ' or ')}, not "${value}"`);
  return choice;
}
