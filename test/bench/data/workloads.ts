/** A typical web service, as its author would write it. */

export const configMap = (name: string) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name },
  data: { 'app.yaml': `name: ${name}\nport: 8080\n`, 'logging.conf': 'level = info\n' },
});

export const secret = (name: string) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name },
  stringData: { password: 'not-a-password' },
});

const SETTINGS = ['DATABASE', 'CACHE', 'QUEUE', 'SEARCH', 'BILLING', 'MAIL', 'TRACING', 'METRICS'];

export function podTemplate(
  name: string,
  { subPath = false, level = undefined as string | undefined, image = `registry.invalid/${name}:2.4.1` } = {},
) {
  const securityContext = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
  const resources = { requests: { cpu: '10m', memory: '32Mi' }, limits: { memory: '256Mi' } };
  const logging = { name: 'config', mountPath: '/etc/logging.conf', subPath: 'logging.conf', readOnly: true };
  return {
    metadata: { labels: { app: name }, annotations: { 'prometheus.io/scrape': 'true', 'prometheus.io/port': '9090' } },
    spec: {
      securityContext: {
        runAsUser: 1000,
        runAsGroup: 1000,
        fsGroup: 1000,
        ...(level && { seLinuxOptions: { level } }),
      },
      containers: [
        {
          name: 'app',
          image,
          ports: [{ name: 'http', containerPort: 8080 }],
          env: SETTINGS.map((key) => ({ name: `${key}_URL`, value: `https://${key.toLowerCase()}.${name}.invalid` })),
          resources,
          securityContext,
          volumeMounts: [
            { name: 'config', mountPath: '/etc/app', readOnly: true },
            { name: 'credentials', mountPath: '/etc/credentials', readOnly: true },
            { name: 'logs', mountPath: '/var/log/app' },
            ...(subPath ? [logging] : []),
          ],
        },
        {
          name: 'log-shipper',
          image: 'busybox:1.37',
          resources,
          securityContext,
          volumeMounts: [{ name: 'logs', mountPath: '/logs', readOnly: true }],
        },
      ],
      volumes: [
        { name: 'config', configMap: { name } },
        { name: 'credentials', secret: { secretName: name } },
        { name: 'logs', emptyDir: {} },
      ],
    },
  };
}

/** A copy of the template with one more mount in its first container, and the volume if one is given. */
export function withMount(template, mount: { name: string; mountPath: string; readOnly?: boolean }, source?: object) {
  const copy = structuredClone(template);
  copy.spec.containers[0].volumeMounts.push(mount);
  if (source) copy.spec.volumes.push({ name: mount.name, ...source });
  return copy;
}

export const deployment = (name: string, template, replicas: number) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name, labels: { app: name } },
  spec: { replicas, selector: { matchLabels: { app: name } }, template },
});

export const CLAIM_SPEC = {
  accessModes: ['ReadWriteOnce'],
  storageClassName: '',
  resources: { requests: { storage: '1Gi' } },
};

export const claim = (name: string) => ({
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name },
  spec: { ...CLAIM_SPEC, volumeName: name },
});

export const persistentVolume = (name: string, spec: object) => ({
  apiVersion: 'v1',
  kind: 'PersistentVolume',
  metadata: { name },
  spec: { accessModes: ['ReadWriteOnce'], capacity: { storage: '1Gi' }, ...spec },
});
