import type { Program } from '../../declared/programs/program.ts';
import { majorOf, type ProgramUse } from '../../declared/programs/recognise.ts';
import { PROGRAMS } from '../../declared/programs/table.ts';
import { derive } from '../../facts/store.ts';
import { valueOf } from '../../shared/fact.ts';
import { logOf } from '../failure/log.ts';
import { observedContainer } from '../node/observed.ts';
import { mountHolding, type Container } from './pod.ts';

export interface RunProgram extends ProgramUse {
  readonly program: Program;
}

/** The known program that a container runs, by its spec or its log. What is asked of a node may depend on this. */
export const programOf = derive((container: Container): RunProgram | undefined => {
  const written = container.pod.shape.programs?.[container.name]?.program;
  const name = written?.name ?? valueOf(logOf(container))?.program;
  const program = PROGRAMS.find((each) => each.name === name);
  return program && { name: program.name, ...written, program };
});

/** The same, or else by the names of its processes. */
export function observedProgramOf(container: Container): RunProgram | undefined {
  const running = valueOf(observedContainer(container))?.programs ?? [];
  const program = PROGRAMS.find(({ servers }) => running.some(({ name }) => servers.includes(name)));
  return programOf(container) ?? (program && { name: program.name, program });
}

export interface DataPlace {
  readonly directory: string;
  /** False where only the habit of the program's image says so, and a file of settings could say otherwise. */
  readonly certain: boolean;
}

/** Where a container's program keeps its data. */
export const dataPlaceOf = derive((container: Container): DataPlace | undefined => {
  const use = programOf(container);
  if (!use?.program.data || use.dataDirectory === null) return undefined;
  if (use.dataDirectory) return { directory: use.dataDirectory, certain: true };
  const usual = use.program.data.usual?.(majorOf(use)) ?? [];
  const mounted = usual.findLast((path) => mountHolding(container, path));
  const directory = mounted ?? (use.ownImage ? usual[0] : undefined);
  return directory === undefined ? undefined : { directory, certain: false };
});
