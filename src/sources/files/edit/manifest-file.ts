import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { Address } from '../../../declared/field.ts';
import { describeSystemError, UserError } from '../../../shared/errors.ts';
import { withinHelmProse } from '../read/helm.ts';
import { isObject, valueAt, type JsonObject, type JsonValue } from '../read/json-value.ts';
import { documentsOf } from '../read/stream.ts';
import { Declined, editDocument, rawOffset, withLineFeeds } from './document.ts';

type Change = (object: JsonObject) => unknown;

const CHANGED = 'it has changed since it was read';

/** A file on its way to being mended. Nothing is written until `save`. */
export class ManifestFile {
  readonly name: string;
  readonly original: string;
  text: string;
  readonly #bytes: Buffer;

  constructor(name: string) {
    this.name = name;
    this.#bytes = readFileSync(name);
    this.text = this.original = legacyHookDecode(this.#bytes);
  }

  /** Makes the whole change to the object of this name, or none of it and says why. */
  apply(address: Address, name: string, change: Change): string | undefined {
    if (!this.#encode(this.original).equals(this.#bytes)) return 'it has bytes that are not UTF-8, which would be lost';
    const text = withLineFeeds(this.text);
    const { start: from, end: to } = withinHelmProse(text);
    const document = [...documentsOf(text.slice(0, to), from)][address.document];
    if (!document || 'fault' in document) return CHANGED;
    const [start, end] = [rawOffset(this.text, document.start), rawOffset(this.text, document.end)];
    try {
      const edited = editDocument(this.text.slice(start, end), document.format === 'json', (value) =>
        patched(value, address.items, name, change),
      );
      this.text = this.text.slice(0, start) + edited + this.text.slice(end);
      return undefined;
    } catch (error) {
      if (error instanceof Declined) return error.message;
      throw error;
    }
  }

  /** Replaces the file in one step, behind any link, and with its mode and owner. */
  save(): void {
    let draft: string | undefined;
    try {
      const path = realpathSync(this.name);
      const { mode, uid, gid } = statSync(path);
      accessSync(path, constants.W_OK);
      draft = join(dirname(path), `.${basename(path)}.${process.pid}.tmp`);
      writeFileSync(draft, this.#encode(this.text), { flag: 'wx', mode: 0o600, flush: true });
      if (process.getuid?.() === 0) chownSync(draft, uid, gid);
      chmodSync(draft, mode);
      if (!readFileSync(path).equals(this.#bytes)) throw new Error(CHANGED);
      renameSync(draft, path);
    } catch (error) {
      if (draft) rmSync(draft, { force: true });
      throw new UserError(`${this.name} was left as it is: ${describeSystemError(error)}`);
    }
  }

  #encode(text: string): Buffer {
    const encoding = getBOMEncoding(this.#bytes);
    if (!encoding) return Buffer.from(text);
    const bytes = Buffer.from(`\ufeff${text}`, encoding === 'utf-8' ? 'utf8' : 'utf16le');
    return encoding === 'utf-16be' ? bytes.swap16() : bytes;
  }
}

function patched(value: JsonValue, [index, ...deeper]: readonly number[], name: string, change: Change): JsonValue {
  if (!isObject(value)) throw new Declined(CHANGED);
  if (index === undefined) {
    const written = valueAt(value, ['metadata', 'name']) ?? valueAt(value, ['metadata', 'generateName']) ?? '';
    if (written !== name) throw new Declined(CHANGED);
    return JSON.parse(JSON.stringify(change(value))) as JsonValue;
  }
  const { items } = value;
  if (!Array.isArray(items)) throw new Declined(CHANGED);
  return { ...value, items: items.with(index, patched(items[index] ?? null, deeper, name, change)) };
}
