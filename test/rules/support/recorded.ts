import { Readable } from 'node:stream';
import { ABSENT, known, unknown } from '../../../src/shared/fact.ts';
import { Facts, type FactSource } from '../../../src/facts/store.ts';
import { findLoggedError } from '../../../src/linux/log.ts';
import { modelPod, type World } from '../../../src/model/pod/pod.ts';
import { nodeQuestion } from '../../../src/model/node/questions.ts';
import { evaluate } from '../../../src/engine/evaluate.ts';
import { gather } from '../../../src/engine/gather.ts';
import { openSource } from '../../../src/engine/source.ts';
import { parseReport } from '../../support/report.ts';
import { answer, type DescribedNode } from './node.ts';

interface Recording {
  /** The nodes that were probed. */
  nodes?: Record<string, DescribedNode>;
  /** Of every failing container. */
  log?: string;
  /** What every kubelet reports. */
  gates?: object;
  /** Makes an object that is not given absent, as in a cluster, and not unknown. */
  complete?: boolean;
  path?: string;
}

const REFERENCED = ['ConfigMap', 'configMapExists', 'Secret', 'PersistentVolumeClaim', 'CSIDriver'];

/** The report of `explain` on saved objects, joined to facts that only a cluster gives. */
export async function recorded(objects: object[], { nodes = {}, log, gates, complete, path }: Recording) {
  const request: any = {
    scope: { audit: false, targets: [], allNamespaces: false },
    files: { inputs: ['-'], recursive: false, live: false },
    assumptions: { gates: {} },
    probe: { mode: 'always' },
    report: { detailed: true, tracedPath: path, ignores: [] },
  };
  const services: any = {
    stdin: Readable.from([Buffer.from(JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }))]),
    status: { progress() {}, notice() {} },
  };
  const facts = new Facts();
  const observations = new Map();
  const unprobed = unknown('probe-off', 'no debug pod looked at the node');
  const world: World = {
    facts,
    assumptions: request.assumptions,
    observationOf: ({ node }) => observations.get(node) ?? unprobed,
  };
  const source = await openSource(request, services, facts);
  if (source.refusals.length > 0) throw new Error(JSON.stringify(source.refusals));

  const logged = findLoggedError(log ?? '');
  const factSource: FactSource = {
    async fetch(needs) {
      await source.factSource.fetch(needs, facts);
      for (const need of needs) {
        const isGiven = facts.peek(need.kind, need.name, need.namespace)?.state === 'known';
        if (need.kind === 'loggedError' && log !== undefined) facts.set(need, logged ? known(logged) : ABSENT);
        if (need.kind === 'gates' && gates) facts.set(need, known(gates));
        if (complete && !isGiven && REFERENCED.includes(need.kind)) facts.set(need, ABSENT);
      }
    },
  };
  await gather(source.subjects, world, factSource, services.status);
  for (const [name, described] of Object.entries(nodes)) {
    const pods = source.subjects.filter(({ node }) => node === name).map((subject) => modelPod(subject, world));
    observations.set(name, known(answer(described, nodeQuestion(pods, path))));
  }
  const { report } = evaluate({ request, services, source, world }, []);
  return parseReport({ stdout: JSON.stringify(report), stderr: '' });
}

/** For pods on node-1. */
export function probed(objects: object[], described: DescribedNode, rest: Recording = {}) {
  return recorded(objects, { nodes: { 'node-1': described }, ...rest });
}
