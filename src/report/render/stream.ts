import type { MountReport, Report } from '../report.ts';
import { renderJson, renderYaml } from './data.ts';

const ROWS_IN_CHUNK = 500;

export function* inChunks<T>(items: Iterable<T>): Iterable<T[]> {
  let chunk: T[] = [];
  for (const item of items) {
    if (chunk.push(item) < ROWS_IN_CHUNK) continue;
    yield chunk;
    chunk = [];
  }
  if (chunk.length > 0) yield chunk;
}

/** The same text as `renderJson` gives for a report that has these mounts. */
export function* streamJson(report: Report, rows: Iterable<MountReport>): Iterable<string> {
  const [before, after] = splitOnce(renderJson({ ...report, mounts: [] }), '\n  "mounts": []');
  yield `${before}\n  "mounts": [`;
  let separator = '';
  for (const chunk of inChunks(rows)) {
    yield separator + renderJson({ mounts: chunk }).slice('{\n  "mounts": ['.length, -'\n  ]\n}\n'.length);
    separator = ',';
  }
  yield `${separator && '\n  '}]${after}`;
}

export async function* streamYaml(report: Report, rows: Iterable<MountReport>): AsyncIterable<string> {
  const { mounts: _, ...rest } = report;
  const head = await renderYaml(rest);
  // Text that YAML cannot hold is printed as JSON, which cannot be joined like this.
  if (head.startsWith('{')) {
    yield* streamJson(report, rows);
    return;
  }
  yield `${head}mounts:`;
  let empty = ' []';
  for (const chunk of inChunks(rows)) {
    const text = await renderYaml(chunk);
    const items = text.startsWith('[')
      ? chunk.map((row) => `- ${renderJson(row).replace(/\n\s*/g, ' ')}`).join('\n')
      : text.trimEnd();
    yield `\n${items.replace(/^/gm, '  ')}`;
    empty = '';
  }
  yield `${empty}\n`;
}

function splitOnce(text: string, mark: string): [string, string] {
  const at = text.indexOf(mark);
  return [text.slice(0, at), text.slice(at + mark.length)];
}
