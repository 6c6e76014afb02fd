import type { NodeFact } from '../../facts/node/fact.ts';
import type { Walk } from '../../linux/observation.ts';
import { known, unknown, type Fact, type Known, type Unknown } from '../../shared/fact.ts';
import type { Container, Mount } from '../pod/pod.ts';
import { lookInContainer, lookInside } from './observed.ts';

/** A node fact at a path in a mount. */
export function see<T>(fact: NodeFact<T>, mount: Mount, below = ''): Known<T> | Unknown {
  const walk = lookInside(mount, below, { verb: fact });
  return walk.state === 'known' ? answerIn(walk.value, fact) : walk;
}

/** A node fact at a path of a container. Absent when it has no process. */
export function seeInContainer<T>(fact: NodeFact<T>, container: Container, path: string): Fact<T> {
  const walk = lookInContainer(container, path, { verb: fact });
  return walk.state === 'known' ? answerIn(walk.value, fact) : walk;
}

function answerIn<T>(walk: Walk, fact: NodeFact<T>): Known<T> | Unknown {
  const lines = walk.answers?.get(fact.name);
  const value = lines && fact.parse(lines);
  if (value !== undefined) return known(value);
  return unknown('unsupported', walk.end === 'unknown' ? walk.why : 'the probe could not tell');
}
