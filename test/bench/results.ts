export interface Result {
  what: string;
  plugin?: string;
  /** What the plugin is compared with. */
  baseline?: string;
  target?: string;
  holds?: boolean;
}

export const seconds = (value: number) => `${value.toFixed(value < 1 ? 3 : 2)} s`;
export const mebibytes = (bytes: number) => `${Math.round(bytes / 2 ** 20)} MiB`;
export const count = (value: number) => value.toLocaleString('en');

export function timeAgainst(what: string, plugin: number, baseline: number, mostTimes: number): Result {
  return {
    what,
    plugin: `${seconds(plugin)} (${(plugin / baseline).toFixed(2)}x)`,
    baseline: seconds(baseline),
    target: `at most ${mostTimes}x`,
    holds: plugin <= baseline * mostTimes,
  };
}

/** In Markdown, so that it can go into the docs as it is. */
export function resultTable(results: Map<string, Result[]>) {
  const header = ['Row', 'Measure', 'Plugin', 'Baseline', 'Target', 'Holds'];
  const rows = [...results].flatMap(([name, list]) =>
    list.map(({ what, plugin = '', baseline = '', target = '', holds }) => {
      return [name, what, plugin, baseline, target, holds === undefined ? '' : holds ? 'yes' : 'NO'];
    }),
  );
  const widths = header.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column].length)));
  const line = (cells: string[]) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  return [header, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}

export function memoryAgainst(what: string, bytes: number, mostMebibytes: number): Result {
  return {
    what,
    plugin: mebibytes(bytes),
    target: `at most ${mostMebibytes} MiB`,
    holds: bytes <= mostMebibytes * 2 ** 20,
  };
}
