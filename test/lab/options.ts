import { atLeast, parseVersion } from '../../src/shared/version.ts';

export interface NodeOptions {
  /** The kubelet's; by default the cluster's. */
  version?: string;
  /** A runc from conda-forge in place of Debian's. */
  runc?: string;
}

/** Several words, as a list or in one string. */
type Words = string | string[];

export interface LabOptions {
  version?: string;
  /** `{ ImageVolume: true }` or `'ImageVolume=true'`, for every node. */
  kubeletGates?: Record<string, boolean> | string;
  kubeletFlags?: Words;
  apiserverFlags?: Words;
  /** The controller manager's `--controllers`; by default all of them. */
  controllers?: Words;
  /** False leaves it out. */
  scheduler?: boolean;
  /** node-1, node-2 and so on; by default one. node-1 also runs the control plane. */
  nodes?: NodeOptions[];
}

export const DEFAULT_VERSION = '1.34.3';

export const SHARED_LAB: LabOptions = {
  apiserverFlags: [
    '--feature-gates=MutatingAdmissionPolicy=true',
    '--runtime-config=admissionregistration.k8s.io/v1beta1=true',
  ],
  nodes: [{}, { version: '1.32.3', runc: '1.4.1' }],
};

export function withDefaults(options: LabOptions) {
  const version = options.version ?? DEFAULT_VERSION;
  const controllers = words(options.controllers ?? '*').flatMap((word) => word.split(','));
  const nodes = options.nodes?.length ? options.nodes : [{}];
  return {
    version,
    controllers,
    scheduler: options.scheduler ?? true,
    kubeletGates: gates(options.kubeletGates ?? {}),
    kubeletFlags: words(options.kubeletFlags),
    apiserverFlags: words(options.apiserverFlags),
    nodes: nodes.map((node, index) => ({
      ...node,
      version: node.version ?? version,
      number: index + 1,
      name: `node-${index + 1}`,
    })),
  };
}

export type LabPlan = ReturnType<typeof withDefaults>;
export type NodePlan = LabPlan['nodes'][number];

export function isBefore(version: string, floor: string) {
  return !atLeast(parseVersion(version), floor);
}

function words(value: Words = []) {
  return Array.isArray(value) ? value : value.split(/\s+/).filter(Boolean);
}

function gates(value: LabOptions['kubeletGates']) {
  if (typeof value !== 'string') return value;
  const pairs = [...value.matchAll(/(\w+)\s*[:=]\s*(true|false)/g)];
  return Object.fromEntries(pairs.map(([, name, enabled]) => [name, enabled === 'true']));
}
