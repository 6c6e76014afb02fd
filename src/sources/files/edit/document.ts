import { isDeepStrictEqual } from 'node:util';
import { orFault, SyntaxFault } from '../read/fault.ts';
import { isObject, type JsonObject, type JsonValue } from '../read/json-value.ts';
import { MAX_ALIASED_VALUES } from '../read/limits.ts';
import { parseYaml } from '../yaml/parse.ts';
import { Splices, type Splice } from './splices.ts';
import { syntaxOf, type Child, type Written } from './syntax.ts';

/** Why a file is left as it is. */
export class Declined extends Error {}

const MOST_STEPS = 1000;
const UNUSUAL = 'its layout is too unusual to edit safely';

/**
 * Edits a document's text, with whatever line ends it has, until it reads as `change` says. It is read again after
 * each step, so the result is proven, and a slip of the editor can only end in a refusal.
 */
export function editDocument(original: string, json: boolean, change: (value: JsonValue) => JsonValue): string {
  const lineEnd = /\r\n?|\n/.exec(original)?.[0] ?? '\n';
  let raw = original;
  let wanted: JsonValue | undefined;
  for (let step = 0; step < MOST_STEPS; step++) {
    const text = withLineFeeds(raw);
    const value = orFault(() => parseYaml(text, { offset: 0, aliases: { left: MAX_ALIASED_VALUES }, json }));
    if (value instanceof SyntaxFault) throw new Declined(wanted === undefined ? value.message : UNUSUAL);
    wanted ??= change(value);
    if (isDeepStrictEqual(value, wanted)) return raw;
    const { start, end, text: written } = new Step(text, json).towards(value, wanted);
    raw = raw.slice(0, rawOffset(raw, start)) + written.replaceAll('\n', lineEnd) + raw.slice(rawOffset(raw, end));
  }
  throw new Declined(`it would take more than ${MOST_STEPS} edits`);
}

export function withLineFeeds(raw: string): string {
  return raw.replace(/\r\n?/g, '\n');
}

/** From an offset in the text with line feeds alone. */
export function rawOffset(raw: string, offset: number): number {
  let moved = offset;
  for (let at = raw.indexOf('\r\n'); at >= 0 && at < moved; at = raw.indexOf('\r\n', at + 2)) moved++;
  return moved;
}

/** Finds the first difference, and the splice that removes it. */
class Step {
  readonly #root: Written;
  readonly #shared: ReadonlySet<string>;
  readonly #splices: Splices;

  constructor(text: string, json: boolean) {
    ({ root: this.#root, shared: this.#shared } = syntaxOf(text));
    this.#splices = new Splices(text, json);
  }

  towards(value: JsonValue, wanted: JsonValue): Splice {
    if (!isObject(value) || !isObject(wanted)) throw new Declined(UNUSUAL);
    return this.#inMapping(this.#root, value, wanted);
  }

  #inMapping(node: Written, value: JsonObject, wanted: JsonObject): Splice {
    // New entries come first, so that a mapping is never left empty on the way.
    const key =
      Object.keys({ ...wanted, ...value }).find((each) => !isDeepStrictEqual(value[each], wanted[each])) ?? '';
    const [was, is] = [value[key], wanted[key]];
    const child = node.children.findLast((each) => each.key === key);
    if (was === undefined && is !== undefined) return this.#splices.insert(node, node.children.length, key, is);
    if (!child) throw new Declined(`${key} comes from a merge ("<<") of an anchor that is shared`);
    return is === undefined ? this.#remove(node, child) : this.#inChild(node, child, was ?? null, is);
  }

  /** `key` tells items apart, so that one that is added in the middle does not rewrite those after it. */
  #inList(node: Written, value: JsonValue[], wanted: JsonValue[], key: string): Splice {
    const index = [...value, ...wanted].findIndex((_, at) => !isDeepStrictEqual(value[at], wanted[at]));
    const [was, is, child] = [value[index], wanted[index], node.children[index]];
    const idOf = (item: JsonValue | undefined): JsonValue | undefined => (isObject(item) ? (item[key] ?? item) : item);
    const comesLater = (item: JsonValue | undefined, list: JsonValue[]): boolean =>
      idOf(was) !== idOf(is) && list.slice(index + 1).some((other) => isDeepStrictEqual(idOf(other), idOf(item)));
    if (is !== undefined && (!child || (wanted.length > value.length && comesLater(was, wanted))))
      return this.#splices.insert(node, index, undefined, is);
    if (!child) throw new Declined(UNUSUAL);
    if (is === undefined || (value.length > wanted.length && comesLater(is, value))) return this.#remove(node, child);
    return this.#inChild(node, child, was ?? null, is);
  }

  #inChild(holder: Written, child: Child, was: JsonValue, is: JsonValue): Splice {
    const node = child.value;
    this.#requireOwn(node);
    // `{}` and `[]` grow into blocks, and a block that loses all it has shrinks into them.
    const keepsShape = holder.flow || (node.children.length > 0 && Object.keys(is ?? {}).length > 0);
    if (keepsShape && isObject(was) && isObject(is)) return this.#inMapping(node, was, is);
    if (keepsShape && Array.isArray(was) && Array.isArray(is))
      return this.#inList(node, was, is, child.key === 'volumeMounts' ? 'mountPath' : 'name');
    this.#requireNoAnchors(node);
    return this.#splices.replace(holder, child, is);
  }

  #remove(holder: Written, child: Child): Splice {
    this.#requireNoAnchors(child.value);
    return this.#splices.remove(holder, child);
  }

  #requireOwn({ anchor }: Written): void {
    if (anchor !== undefined && this.#shared.has(anchor))
      throw new Declined(`the change lies in the anchor &${anchor}, which is shared, so it would show elsewhere too`);
  }

  #requireNoAnchors(node: Written): void {
    if (node.kind !== 'alias') this.#requireOwn(node);
    for (const { value } of node.children) this.#requireNoAnchors(value);
  }
}
