import manifest from '../../package.json' with { type: 'json' };

/** The word after `kubectl`. */
export const PLUGIN_NAME = 'mounts';
export const BINARY_NAME = `kubectl-${PLUGIN_NAME}`;
export const COMMAND = `kubectl ${PLUGIN_NAME}`;
export const VERSION: string = manifest.version;

/** Marks the debug pods, so that they are swept up and never reported. */
export const MANAGED_BY_LABEL = 'app.kubernetes.io/managed-by';
