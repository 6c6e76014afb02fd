import { nearMisses } from '../../../shared/text.ts';
import { isObject, type JsonObject, type JsonValue } from '../read/json-value.ts';
import { conform, type UnknownField } from './conform.ts';
import { MODELS, typeOfField } from './models.ts';

/** The two are easily taken for each other. */
const TWINS: Readonly<Record<string, readonly [model: string, place: string]>> = {
  V1SecurityContext: ['V1PodSecurityContext', "in the pod's securityContext"],
  V1PodSecurityContext: ['V1SecurityContext', "in a container's securityContext"],
  V1Volume: ['V1VolumeMount', 'in an item of volumeMounts'],
  V1VolumeMount: ['V1Volume', 'in an item of volumes'],
};
/** Fields that stand for another in a neighbouring model. */
const CONFUSED: Readonly<Record<string, string>> = {
  'V1SecretVolumeSource.name': 'secretName',
  'V1SecretProjection.secretName': 'name',
  'V1PersistentVolumeClaimVolumeSource.name': 'claimName',
};
/** Too many models have these for a match to mean anything. */
const COMMON = ['name', 'type', 'kind', 'apiVersion', 'namespace', 'key', 'value', 'status', 'user', 'mode'];

/**
 * What to do about an unknown field, if it is a known one that is misspelt or out of place. Any other may only be
 * newer than the table of types.
 */
export function adviceOn({ path, holders }: UnknownField): string | undefined {
  const key = String(path.at(-1));
  const [own, ...above] = holders.toReversed();
  if (!own) return undefined;
  const value = own.object[key] ?? null;
  const names = Object.keys(MODELS[own.model] ?? {});
  const bare = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, '');
  const spelt = names.find((name) => bare(name) === bare(key)) ?? CONFUSED[`${own.model}.${key}`];
  if (spelt) return `write ${spelt}`;

  const takes = (model: string, name = key): boolean =>
    typeOfField(model, name) !== undefined && fits(model, name, value);
  const [near] = nearMisses(
    key,
    names.filter((name) => !(name in own.object) && takes(own.model, name)),
  );
  if (near) return `write ${near}`;
  if (COMMON.includes(key)) return undefined;

  const outer = above.find(({ model }) => takes(model));
  if (outer) return `it belongs further out, ${outer.key ? `in ${outer.key}` : 'at the top'}`;
  const [twin, place] = TWINS[own.model] ?? [];
  const inner = wayIn(own.model, own.object, takes);
  if (inner) return `it belongs further in, under ${inner}`;
  return twin && takes(twin) ? `it belongs ${place}` : undefined;
}

/** The nearest field below `model` that leads to a model that takes the stray one. Written fields come first. */
function wayIn(model: string, object: JsonObject, takes: (model: string) => boolean): string | undefined {
  const ways = [{ model, value: object as JsonValue | undefined, keys: [] as string[] }];
  let unwritten: string | undefined;
  for (const way of ways) {
    const holder = Array.isArray(way.value) ? way.value[0] : way.value;
    for (const [key, type] of Object.entries(MODELS[way.model] ?? {})) {
      const next = {
        model: type.replace('[]', ''),
        value: isObject(holder) ? holder[key] : undefined,
        keys: [...way.keys, key],
      };
      if (key === 'status' || !MODELS[next.model]) continue;
      if (next.value !== undefined && takes(next.model)) return next.keys.join('.');
      if (next.value !== undefined) ways.push(next);
      // A volume has one source, and the others say nothing about it.
      else if (way.keys.length === 0 && model !== 'V1Volume' && takes(next.model)) unwritten ??= key;
    }
  }
  return unwritten;
}

function fits(model: string, key: string, value: JsonValue): boolean {
  return conform({ [key]: structuredClone(value) }, model).faults.length === 0;
}
