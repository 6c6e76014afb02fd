import type { KrewManifest, KrewPlatform } from './manifest.ts';
import { targetName, TARGETS } from './targets.ts';

const API_VERSION = 'krew.googlecontainertools.github.com/v1alpha2';

type Rule = readonly [holds: boolean, demand: string];

/** What krew, or the review of its index, would refuse in a manifest that is saved as `fileName`. */
export function krewFaults(fileName: string, { apiVersion, kind, metadata, spec }: KrewManifest): string[] {
  const name = metadata?.name ?? '';
  const platforms = spec?.platforms ?? [];
  const rules: Rule[] = [
    [apiVersion === API_VERSION, `apiVersion must be ${API_VERSION}`],
    [kind === 'Plugin', 'kind must be Plugin'],
    [/^[\w-]+$/.test(name), 'the name may hold only letters, digits, "_" and "-"'],
    [fileName === `${name}.yaml`, 'the file must be named after the plugin'],
    [/^v\d+\.\d+\.\d+([-+][\w.+-]+)?$/.test(spec?.version ?? ''), 'the version must be semantic, and start with "v"'],
    [/^.{1,50}$/.test(spec?.shortDescription ?? ''), 'shortDescription must be one line of at most 50 characters'],
    [platforms.length > 0, 'there must be a platform'],
    [new Set(platforms.map(platformName)).size === platforms.length, 'no two platforms may match one machine'],
    ...platforms.flatMap(platformRules),
  ];
  return rules.filter(([holds]) => !holds).map(([, demand]) => demand);
}

function platformRules(platform: KrewPlatform): Rule[] {
  const { selector, uri, sha256 = '', bin = '' } = platform;
  const name = platformName(platform);
  const labels = selector?.matchLabels ?? {};
  const known = TARGETS.some((target) => targetName(target) === name) && Object.keys(labels).length === 2;
  return [
    [known, `${name}: the selector must be an os and an arch, as Go names them`],
    [Boolean(uri), `${name}: uri must be set`],
    [/^[a-f0-9]{64}$/.test(sha256), `${name}: sha256 must be 64 lower-case hex digits`],
    [bin !== '', `${name}: bin must be set`],
    [bin.endsWith('.exe') === (labels.os === 'windows'), `${name}: bin must end in .exe on Windows, and only there`],
  ];
}

function platformName({ selector }: KrewPlatform): string {
  return `${selector?.matchLabels?.os}-${selector?.matchLabels?.arch}`;
}
