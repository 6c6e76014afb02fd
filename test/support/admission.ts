import type { Report } from '../../src/report/report.ts';

/** The findings of the rules about admission and validation. */
export function admissionFindings({ findings }: Report) {
  return findings.filter(({ rule }) => ['injected-mount', 'admission-conflict', 'invalid-mount'].includes(rule));
}

/** An emptyDir, and its mount. */
export function mounting(name: string, mountPath: string) {
  return { volumes: [{ name, emptyDir: {} }], volumeMounts: [{ name, mountPath }] };
}

export function preset(name: string, spec: object, matchLabels = {}) {
  const metadata = { name };
  return {
    apiVersion: 'settings.k8s.io/v1alpha1',
    kind: 'PodPreset',
    metadata,
    spec: { selector: { matchLabels }, ...spec },
  };
}

/** The spec of a pod whose one container is `app`. */
export function specWith({ volumes, ...container }: Record<string, unknown> = {}) {
  return { containers: [{ name: 'app', image: 'busybox:1.37', ...container }], volumes };
}

export function podOf(spec: object, metadata = {}) {
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'web', ...metadata }, spec };
}

/** A pod as `kubectl get` prints it. */
export function savedPodOf(spec: object, metadata = {}) {
  return { ...podOf(spec, { creationTimestamp: '2020-06-01T00:00:00Z', ...metadata }), status: { phase: 'Running' } };
}

export function workloadOf(kind: string, spec: object, { apiVersion = 'apps/v1', metadata = {}, ...rest } = {}) {
  return { apiVersion, kind, metadata: { name: 'web', ...metadata }, spec: { template: { spec }, ...rest } };
}

export function ownedBy(kind: string, name: string) {
  return { ownerReferences: [{ apiVersion: 'apps/v1', kind, name, uid: name, controller: true }] };
}
