import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { FieldPath, Location } from '../../../declared/field.ts';
import type { ParsedDocument, Span } from './document.ts';
import type { InputFile } from './inputs.ts';
import { isObject, type JsonObject, type JsonValue } from './json-value.ts';
import { MAX_OBJECTS_IN_FILE, MAX_REFUSALS_IN_FILE } from './limits.ts';
import type { Manifest, Refusal } from './manifest.ts';
import { prepareObject } from './objects.ts';
import { mentionsSecret } from './secrets.ts';
import { SourceFile } from './source-file.ts';
import { documentsOf } from './stream.ts';

/** Where a value is: in which text that can be parsed alone, and by which path in it. */
interface Place {
  readonly span: Span;
  readonly format: ParsedDocument['format'];
  readonly path: FieldPath;
}

/** Turns one file into its objects and its refusals. */
export class FileReader {
  readonly manifests: Manifest[] = [];
  readonly refusals: Refusal[] = [];
  /** An empty List counts: it says that there is nothing. */
  hasObjects = false;
  readonly #source: SourceFile;
  readonly #discovered: boolean;

  constructor({ file, bytes, discovered }: InputFile) {
    this.#source = new SourceFile(file, legacyHookDecode(bytes).replace(/\r\n?/g, '\n'));
    this.#discovered = discovered;
  }

  read(): this {
    const source = this.#source;
    if (source.text.includes('\0')) {
      const message = 'the file is binary, or in an encoding other than UTF-8 and UTF-16 with a byte order mark';
      this.refusals.push({ ...source.locationAt(source.text.indexOf('\0')), message });
      return this;
    }
    let count = 0;
    for (const document of documentsOf(source.text)) {
      if (this.#isFull() || ++count > MAX_OBJECTS_IN_FILE) {
        source.hide({ start: document.start, end: source.text.length });
        if (!this.#isFull()) this.#refuse(source.locationAt(document.start), 'the file has too many documents');
        break;
      }
      if ('fault' in document) {
        source.hide(document);
        this.#refuse(source.locationAt(document.fault.offset), document.fault.message);
      } else {
        this.#document(document);
      }
    }
    if (this.#isFull()) {
      this.refusals.push({ file: source.name, message: `reading stopped after ${MAX_REFUSALS_IN_FILE} faults` });
    }
    return this;
  }

  #document({ value, format, start, end, items }: ParsedDocument): void {
    const span = { start, end };
    for (const part of items ?? [span]) {
      if (mentionsSecret(this.#source.text.slice(part.start, part.end))) this.#source.hide(part);
    }
    if (value === null) return;
    if (this.#discovered && !isMeantAsObject(value)) return this.#source.hide(span);
    this.hasObjects = true;
    this.#value(value, { span, format, path: [] }, items);
    if (this.#isFull()) this.#source.hide(span);
  }

  #value(value: JsonValue, place: Place, itemSpans?: readonly Span[]): void {
    if (!isObject(value)) return this.#refuseAt(place, [], 'this is no Kubernetes object: it is not a mapping');
    const { apiVersion, kind, items } = value;
    if (typeof apiVersion !== 'string' || typeof kind !== 'string' || !apiVersion || !kind) {
      const missing = ['apiVersion', 'kind'].filter((key) => typeof value[key] !== 'string' || !value[key]);
      return this.#refuseAt(place, [], `this is no Kubernetes object: it has no ${missing.join(' and no ')}`);
    }
    if (Array.isArray(items)) this.#list(items, { apiVersion, kind: kind.replace(/List$/, '') }, place, itemSpans);
    else if (items !== undefined && items !== null) this.#refuseAt(place, ['items'], 'items must be a list');
    else if (kind !== 'List' && !(kind.endsWith('List') && items === null))
      this.#object(value, apiVersion, kind, place);
  }

  #list(items: readonly JsonValue[], itemType: JsonObject, list: Place, spans: readonly Span[] | undefined): void {
    for (const [index, item] of items.entries()) {
      if (this.#isFull()) return;
      const span = spans?.[index];
      const place = span
        ? { span, format: list.format, path: list.format === 'yaml' ? [0] : [] }
        : { ...list, path: [...list.path, 'items', index] };
      // The API server leaves the type out of the items of a PodList and its like.
      this.#value(isObject(item) && !item.kind && !item.apiVersion ? { ...item, ...itemType } : item, place);
    }
  }

  #object(object: JsonObject, apiVersion: string, kind: string, place: Place): void {
    const source = this.#source;
    const { templates, faults, holdsSecret } = prepareObject(object, apiVersion, kind);
    if (holdsSecret) source.hide(place.span);
    for (const { path, message } of faults) this.#refuseAt(place, path, message);
    if (faults.length > 0) return;
    const { manifests, refusals } = this;
    manifests.push({
      object,
      templates,
      file: source.name,
      isAlone: () => manifests.length === 1 && refusals.length === 0,
      locate: (path) => source.locate(place.span, place.format, [...place.path, ...path]),
      sourceLine: (location) => source.line(location),
    });
  }

  #refuseAt({ span, format, path }: Place, below: FieldPath, message: string): void {
    if (this.#isFull()) return;
    // What is refused may have been meant as a Secret.
    this.#source.hide(span);
    this.#refuse(this.#source.locate(span, format, [...path, ...below]), message);
  }

  #refuse(location: Location, message: string): void {
    this.refusals.push({ ...location, message });
  }

  #isFull(): boolean {
    return this.refusals.length >= MAX_REFUSALS_IN_FILE;
  }
}

/** A directory also holds values.yaml, Chart.yaml, package.json and the like. */
function isMeantAsObject(value: JsonValue): boolean {
  if (!isObject(value)) return false;
  const typeFields = ['apiVersion', 'kind'].filter((key) => key in value).length;
  return typeFields === 2 || (typeFields === 1 && ('metadata' in value || 'items' in value));
}
