import { BINARY_NAME } from '../shared/plugin.ts';
import type { Config } from './config.ts';
import type { FlagValues } from './tokens.ts';

/** The values of a command's flags. */
export class Options {
  readonly values: FlagValues;
  readonly config: Config | undefined;
  readonly #env: NodeJS.ProcessEnv;

  constructor(values: FlagValues, env: NodeJS.ProcessEnv, config?: Config) {
    this.config = config;
    this.values = values;
    this.#env = env;
  }

  get readsFiles(): boolean {
    return this.list('filename').length + this.list('kustomize').length > 0;
  }

  /** An empty value counts as none, as in kubectl. */
  text(name: string): string | undefined {
    const value = this.values[name];
    return typeof value === 'string' && value !== '' ? value : undefined;
  }

  list(name: string): readonly string[] {
    const value = this.values[name];
    return typeof value === 'object' ? value : [];
  }

  has(name: string): boolean {
    return this.values[name] === true;
  }

  /** A flag that can also be set in the environment, with the name to blame for a bad value. */
  setting(name: string): { value: string | undefined; source: string } {
    const variable = `${BINARY_NAME}-${name}`.toUpperCase().replaceAll('-', '_');
    const value = this.text(name);
    return value === undefined
      ? { value: this.#env[variable] || undefined, source: variable }
      : { value, source: `--${name}` };
  }
}
