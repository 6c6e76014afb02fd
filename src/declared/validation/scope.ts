import { nearMisses } from '../../shared/text.ts';
import type { FieldPath } from '../field.ts';
import { atLeast, type Version } from '../../shared/version.ts';

export interface Violation {
  /** From the pod spec, with numeric indexes. */
  readonly field: FieldPath;
  readonly container?: string;
  readonly volume?: string;
  readonly mountPath?: string;
  readonly message: string;
  readonly help: string;
  /** Set where adding to the spec, with nothing changed, would mend it. */
  readonly lacking?: boolean;
}

type Subject = Pick<Violation, 'container' | 'volume' | 'mountPath' | 'lacking'>;
type Step = string | number;

/** A field of a pod spec that is being checked, with the checks that many fields share. */
export class Scope {
  readonly #violations: Violation[];
  readonly #version: Version;
  readonly #path: readonly Step[];
  readonly #subjects: readonly Subject[];

  constructor(
    violations: Violation[],
    version: Version,
    path: readonly Step[] = [],
    subjects: readonly Subject[] = [],
  ) {
    this.#violations = violations;
    this.#version = version;
    this.#path = path;
    this.#subjects = subjects;
  }

  get #subject(): Subject {
    return Object.fromEntries(this.#subjects.flatMap((subject) => Object.entries(subject)).filter(([, name]) => name));
  }

  at(...steps: Step[]): Scope {
    return new Scope(this.#violations, this.#version, this.#path.concat(steps), this.#subjects);
  }

  about(subject: Subject): Scope {
    return new Scope(this.#violations, this.#version, this.#path, [...this.#subjects, subject]);
  }

  /** For faults that an addition to the spec would mend. */
  get lacking(): Scope {
    return this.about({ lacking: true });
  }

  since(floor: string): boolean {
    return atLeast(this.#version, floor);
  }

  refuse(message: string, help: string): void {
    this.#violations.push({ field: this.#path, ...this.#subject, message, help });
  }

  /** Refuses this field; `problem` goes on from its name, as in `hostPath.path of volume "data" is missing`. */
  fault(problem: string, help: string): void {
    const [list, , ...below] = this.#path;
    const { container, volume, mountPath } = this.#subject;
    const inContainer = container ? ` in container "${container}"` : '';
    const kind = below[0] === 'volumeDevices' ? 'device' : 'mount';
    const owner =
      list === 'volumes'
        ? volume
          ? `volume "${volume}"`
          : 'a volume'
        : `${mountPath ? `the ${kind} at ${mountPath}` : `a ${kind}`}${inContainer}`;
    const steps = list === 'volumes' ? below : below.slice(2);
    const name = steps.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
    this.refuse(`${name ? `${name.slice(1)} of ` : ''}${owner} ${problem}`, help);
  }

  /** Refuses each of these fields of `object` that is absent or empty. */
  require<T extends object>(object: T, ...keys: (keyof T & string)[]): void {
    for (const key of keys) {
      const value = object[key];
      if (!value || (Array.isArray(value) && value.length === 0))
        this.at(key).lacking.fault('is missing', `set ${key}`);
    }
  }

  oneOf(value: string | undefined, allowed: readonly string[]): void {
    if (value === undefined || allowed.includes(value)) return;
    const choices = allowed.filter(Boolean);
    const [meant] = nearMisses(value, choices);
    this.fault(`cannot be "${value}"`, meant ? `write ${meant}` : `use one of ${choices.join(', ')}`);
  }

  between(value: number | undefined, least: number, most: number): void {
    if (value === undefined || (value >= least && value <= most)) return;
    this.fault(`is ${value}, which is out of range`, `use a number from ${least} to ${most}`);
  }

  /** Refuses an object that has more than one of these fields. */
  atMostOne<T extends object>(object: T, ...keys: (keyof T & string)[]): void {
    const given = keys.filter((key) => object[key] !== undefined);
    if (given.length > 1) this.fault(`has both ${given.slice(0, 2).join(' and ')}`, 'keep one of them');
  }

  noBacksteps(path: string | undefined): void {
    if (path?.split('/').includes('..'))
      this.fault(`is "${path}", which has a ".." in it`, 'write the path without ".."');
  }

  /** A path that stays inside its volume. */
  descendingPath(path: string | undefined): void {
    if (path?.startsWith('/')) this.fault(`is "${path}", but must be relative to the volume`, 'drop the leading "/"');
    else this.noBacksteps(path);
  }
}
