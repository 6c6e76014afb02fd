/** Each part has a line of its own: the mount 14, the container 15, the volume 17, the pod 18 and the Deployment 19. */
const deployment = ({
  mount = '',
  container = '',
  volume = 'emptyDir: {}',
  pod = '',
  outer = '',
}) => `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: app
        image: busybox
        volumeMounts:
        - {name: v, mountPath: /v,
           ${mount}}
        ${container}
      volumes:
      - {name: v, ${volume}}
      ${pod}
  ${outer}
`;

/** With the line and the advice that we give. A cluster test shows that kubectl refuses each. */
export const SLIPS: [yaml: string, line: number, advice: string][] = [
  [deployment({ mount: 'subpath: a' }), 14, 'write subPath'],
  [deployment({ mount: 'read_only: true' }), 14, 'write readOnly'],
  [deployment({ mount: 'mountPropogation: None' }), 14, 'write mountPropagation'],
  [deployment({ volume: 'configmap: {name: a}' }), 17, 'write configMap'],
  [deployment({ volume: 'secret: {name: a}' }), 17, 'write secretName'],
  [deployment({ volume: 'configMap: {name: a}, defaultMode: 0400' }), 17, 'further in, under configMap'],
  [deployment({ volume: 'emptyDir: {}, readOnly: true' }), 17, 'in an item of volumeMounts'],
  [deployment({ container: 'securityContext: {fsGroup: 1}' }), 15, "in the pod's securityContext"],
  [deployment({ container: 'volumes: [{name: w}]' }), 15, 'further out, in spec'],
  [deployment({ pod: 'volumeMounts: [{name: v, mountPath: /w}]' }), 18, 'further in, under containers'],
  [deployment({ pod: 'fsGroup: 1' }), 18, 'further in, under securityContext'],
  [deployment({ outer: 'volumes: [{name: w}]' }), 19, 'further in, under template.spec'],
  [deployment({}).replace('containers:', 'container:'), 9, 'write containers'],
  [deployment({}).replace(/containers:.*(?=volumes:)/s, ''), 8, 'no containers'],
];

export const NEWER = [
  deployment({ mount: 'bindMountOptions: [noexec]' }),
  deployment({ volume: 'hologram: {size: 1}' }),
  deployment({ volume: 'secret: {secretName: a, defaultUser: 1, items: [{key: a, path: a, user: 1}]}' }),
  deployment({ pod: 'warpDrive: true' }),
];
