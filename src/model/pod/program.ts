import type { Program } from '../../declared/programs/program.ts';
import type { ProgramUse } from '../../declared/programs/recognise.ts';
import { PROGRAMS } from '../../declared/programs/table.ts';
import type { Container } from './pod.ts';

export interface RunProgram extends ProgramUse {
  readonly program: Program;
}

/** The known program that a container runs. */
export function programOf({ pod, name }: Container): RunProgram | undefined {
  const use = pod.shape.programs?.[name]?.program;
  const program = PROGRAMS.find((each) => each.name === use?.name);
  return use && program && { ...use, program };
}
