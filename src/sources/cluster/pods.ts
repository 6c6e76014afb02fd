import type { V1Pod } from '@kubernetes/client-node';
import { apiPath, type ApiClient } from '../../kube/client.ts';
import { isDebugPod } from '../../declared/intake.ts';

export interface PodQuery {
  /** Undefined for all. */
  readonly namespace: string | undefined;
  readonly labelSelector?: string;
  readonly finishedToo?: boolean;
}

/** Our own debug pods are passed over. */
export async function listPods(
  client: ApiClient,
  { namespace, labelSelector, finishedToo }: PodQuery,
  onPod: (pod: V1Pod) => void,
): Promise<void> {
  const fieldSelector = finishedToo ? undefined : 'status.phase!=Succeeded,status.phase!=Failed';
  const onPage = (pods: V1Pod[]): void => {
    for (const pod of pods) if (!isDebugPod(pod)) onPod(pod);
  };
  await client.list(apiPath('v1', namespace, 'pods'), onPage, {
    query: { labelSelector: labelSelector || undefined, fieldSelector },
  });
}
