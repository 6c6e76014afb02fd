import type { Draft } from '../rules/rule.ts';
import { listOf } from '../shared/text.ts';

export function helpOf({ help, onNode }: Pick<Draft, 'help' | 'onNode'>, nodes: readonly string[]): string | undefined {
  if (!onNode) return help;
  return `on ${listOf(nodes) || 'the node'}, run: ${onNode}${help ? ` (${help})` : ''}`;
}
