import { modelPod, type World } from '../model/pod/pod.ts';
import { missedUpdates } from '../model/pod/staleness.ts';
import type { Subject } from '../declared/subject.ts';
import { ReportBuilder } from '../report/builder.ts';
import type { Result } from '../report/report.ts';
import { checkPod } from '../rules/check.ts';
import type { Diagnosis } from '../rules/rule.ts';
import { groupAlike } from './groups.ts';
import type { Observer } from './observe.ts';
import { setsSelinuxLevel, surroundingsOf } from './surroundings.ts';

export interface Evaluation extends Result {
  /** Kept only where every pod is examined by itself. */
  readonly diagnoses: readonly Diagnosis[];
}

/** Runs the rules once for each group of pods that are alike. */
export function evaluate({ request, services, source, world }: Observer, peers: readonly Subject[]): Evaluation {
  const { subjects, gaps } = source;
  const { detailed } = request.report;
  const isObserved = (subject: Subject): boolean =>
    request.probe.mode === 'exec' || world.observationOf(subject).state === 'known';
  const compared = [...subjects, ...peers].filter((subject) => isObserved(subject) || setsSelinuxLevel(subject.shape));
  const models = new Map(compared.map((subject) => [subject, modelPod(subject, world)]));
  const surroundings = surroundingsOf([...models.values()]);

  const builder = new ReportBuilder(request.report, gaps);
  const diagnoses: Diagnosis[] = [];
  for (const group of groupAlike(subjects, world.facts, (subject) =>
    detailed || models.has(subject) ? subject : distinctionOf(subject, world),
  )) {
    const pod = models.get(group[0]) ?? modelPod(group[0], world);
    const counted = builder.add(pod, group, checkPod(pod, surroundings));
    if (detailed) diagnoses.push(...counted);
  }
  for (const notice of builder.notices) services.status.notice(notice);
  return { ...builder.finish(), diagnoses };
}

function distinctionOf(subject: Subject, world: World): string {
  const observation = world.observationOf(subject);
  return `${observation.state === 'unknown' ? observation.why : ''}${missedUpdates(subject, world.facts)}`;
}
