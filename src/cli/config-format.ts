import { readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { FAILSAFE_SCHEMA, loadAll, YAMLException } from 'js-yaml';
import * as v from 'valibot';
import { describeSystemError, UserError } from '../shared/errors.ts';
import { isRecord } from '../shared/json.ts';
import { listOf, nearMisses } from '../shared/text.ts';
import { parseVersion } from '../shared/version.ts';
import { FAIL_LEVELS } from './commands.ts';
import type { Config } from './config.ts';

const entry = v.pipe(v.string('a list of strings'), v.nonEmpty('a list with no empty item'));
const list = v.optional(v.array(entry, 'a list'));
const VERSION = 'a version such as 1.30';

/** Users store this, so no key is ever removed. */
const FIELDS = {
  ignore: list,
  exclude: list,
  enable: list,
  failOn: v.optional(v.picklist(FAIL_LEVELS, `one of ${FAIL_LEVELS.join(', ')}`)),
  kubeVersion: v.optional(
    v.pipe(
      v.string(VERSION),
      v.check((text) => parseVersion(text)?.major === 1, VERSION),
    ),
  ),
};

export function readConfig(file: string): Config {
  try {
    // Every scalar stays text, or 1.30 would be 1.3.
    const documents = loadAll(legacyHookDecode(readFileSync(file)), { schema: FAILSAFE_SCHEMA }).filter(Boolean);
    const [document = {}] = documents;
    if (!isRecord(document) || documents.length > 1) throw new Error('it must hold one mapping');
    const keys = Object.keys(FIELDS);
    const stray = Object.keys(document).find((key) => !keys.includes(key));
    if (stray !== undefined) {
      const [guess] = nearMisses(stray, keys);
      throw new Error(
        `unknown key "${stray}"; ${guess ? `did you mean ${guess}?` : `its keys are ${listOf(keys, 5)}`}`,
      );
    }
    const given = Object.fromEntries(Object.entries(document).filter(([, value]) => value));
    const result = v.safeParse(v.object(FIELDS), given);
    if (result.success) return { file, ...result.output };
    const [{ path, message }] = result.issues;
    throw new Error(`${String(path?.[0].key)} must be ${message}`);
  } catch (error) {
    const cause =
      error instanceof YAMLException
        ? `invalid YAML at line ${(error.mark?.line ?? 0) + 1}: ${error.reason}`
        : describeSystemError(error);
    throw new UserError(`cannot use the config ${file}: ${cause}`);
  }
}
