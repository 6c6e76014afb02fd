import type { Subject } from '../../declared/subject.ts';
import type { ContainerObservation, NodeObservation } from '../../linux/observation.ts';
import type { Fact, Known, Unknown } from '../../shared/fact.ts';
import type { Container, Pod } from '../pod/pod.ts';
import { Questions } from './questions.ts';

/** What the probes have seen. Before they run, it takes note of what they are wanted for. */
export interface Lookout {
  /** What the debug pod saw on the subject's node, or why there is nothing. */
  observationOf(subject: Subject): Known<NodeObservation> | Unknown;
  /** What exec saw in a container, where that is the probe. */
  insideOf(container: Container): Fact<ContainerObservation> | undefined;
  /** Where a probe looks at the subject, its questions. */
  questionsFor(subject: Subject): Questions | undefined;
  /** The pods that debug pods have looked at. */
  readonly observed: readonly Pod[];
}
