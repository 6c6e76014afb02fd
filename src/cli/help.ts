import yargs, { type Argv } from 'yargs';
import { DEFAULT_WIDTH, paragraph } from '../report/render/text.ts';
import { COMMAND } from '../shared/plugin.ts';
import { COMMAND_NAMES, COMMANDS, type Command, type CommandName, type Flags } from './commands.ts';

const EXIT_CODES =
  'Exit codes: 0, nothing at --fail-on or above; 1, something is; 2, it could not run or refused some input; ' +
  '3, with --strict, something is unchecked.';

export async function helpText(topic: CommandName | undefined, columns: number): Promise<string> {
  const width = Math.min(columns, DEFAULT_WIDTH);
  const parser = yargs([]).scriptName(COMMAND).locale('en').wrap(width).version(false).help(false);
  const blocks = await (topic ? commandHelp(COMMANDS[topic], parser, width) : overview(parser));
  return blocks.map((block) => block.trimEnd()).join('\n\n');
}

async function overview(parser: Argv): Promise<string[]> {
  parser.usage('What is really mounted in a pod, why, and what to change.\n\nUsage: $0 COMMAND');
  for (const name of COMMAND_NAMES) parser.command(name, COMMANDS[name].summary);
  parser.command('version', 'Print the version');
  return [
    await parser.getHelp(),
    examplesText(COMMAND_NAMES.flatMap((name) => COMMANDS[name].examples.slice(0, 1))),
    `For a command's flags: ${COMMAND} COMMAND --help`,
  ];
}

async function commandHelp({ summary, usage, flags, examples }: Command, parser: Argv, width: number) {
  parser.usage(`${summary}.\n\nUsage: $0 ${usage}`);
  for (const [heading, group] of Object.entries(flags)) parser.options(plain(group)).group(Object.keys(group), heading);
  const setsExitCode = Object.values(flags).some((group) => 'fail-on' in group);
  return [await parser.getHelp(), examplesText(examples), ...(setsExitCode ? [paragraph('', EXIT_CODES, width)] : [])];
}

/** Without the types and choices, which yargs would print as tags in the right margin. */
function plain(flags: Flags): Flags {
  return Object.fromEntries(
    Object.entries(flags).map(([name, { alias, hidden, describe, choices }]) => [
      name,
      { alias, hidden, describe: choices ? describe?.replace(/( \(.*\))?$/, `: ${choices.join('|')}$1`) : describe },
    ]),
  );
}

/** yargs would wrap a long example, which could then not be pasted. */
function examplesText(examples: Command['examples']): string {
  return ['Examples:', ...examples.flatMap(([args, meaning]) => [`  # ${meaning}`, `  ${COMMAND} ${args}`])].join('\n');
}
