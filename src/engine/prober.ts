import type { V1Pod } from '@kubernetes/client-node';
import type { ApiClient, ExecTarget } from '../kube/client.ts';
import type { ContainerObservation, NodeObservation, NodeQuestion, PathQuestion } from '../linux/observation.ts';
import { forEachLimited } from '../shared/concurrency.ts';
import type { Fact, Known, Unknown } from '../shared/fact.ts';
import { plural } from '../shared/text.ts';
import type { Request, Services } from './request.ts';

const PARALLEL_EXECS = 8;

export interface Visit {
  readonly id: string;
  readonly target: ExecTarget;
  readonly paths: readonly PathQuestion[];
}

/** The ways to look at a running cluster. Their code is loaded only when it is used. */
export interface Prober {
  debugPods(questions: ReadonlyMap<string, NodeQuestion>): Promise<V1Pod[]>;
  /** By node. */
  probeNodes(questions: ReadonlyMap<string, NodeQuestion>): Promise<Map<string, Known<NodeObservation> | Unknown>>;
  /** By container id. */
  visit(visits: readonly Visit[]): Promise<Map<string, Fact<ContainerObservation>>>;
}

export function proberFor(client: ApiClient, { probe, scope }: Request, services: Services): Prober {
  const { image, timeoutMs } = probe;
  const settings = { image, timeoutMs, namespace: probe.namespace ?? scope.namespace ?? client.namespace };
  return {
    async debugPods(questions) {
      const { debugPod } = await import('../sources/probe/pod.ts');
      return [...questions].map(([node, question]) => debugPod(node, question, settings));
    },
    async probeNodes(questions) {
      const { probeNodes } = await import('../sources/probe/nodes.ts');
      return probeNodes(client, questions, settings, services);
    },
    async visit(visits) {
      const { observeByExec } = await import('../sources/probe/exec.ts');
      const containers = plural(visits.length, 'container');
      if (visits.length > 0)
        services.status.notice(`Reading inside ${containers} in context "${client.context}", through exec`);
      const answers = new Map<string, Fact<ContainerObservation>>();
      const forbidden = new Map<string, Unknown>();
      await forEachLimited(visits, PARALLEL_EXECS, async ({ id, target, paths }) => {
        const answer = forbidden.get(target.namespace) ?? (await observeByExec(client, target, paths, timeoutMs));
        if (answer.state === 'unknown' && answer.reason === 'forbidden') forbidden.set(target.namespace, answer);
        answers.set(id, answer);
        services.status.progress(`Read ${answers.size} of ${containers}`);
      });
      return answers;
    },
  };
}
