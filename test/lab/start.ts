import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PROJECT_DIR } from '../../scripts/tools/script.ts';
import { writeCredentials } from './credentials.ts';
import { takeDown } from './down.ts';
import { eventually } from './eventually.ts';
import { writeImage } from './image.ts';
import { installDebianPackages, installKubernetes, installRunc } from './install.ts';
import { NODE_PATH, openLab, type Lab } from './lab.ts';
import { withDefaults, type LabOptions, type LabPlan, type NodePlan } from './options.ts';
import { NODE_ADDRESS, writeServices } from './services.ts';

/** Starts a cluster in a new or empty folder. It outlives this process; see `temporaryLabsFolder`. */
export async function startLabIn(dir: string, options: LabOptions = {}) {
  if (existsSync(dir) && readdirSync(dir).length > 0) throw new Error(`${dir} is not empty`);
  const plan = withDefaults(options);
  await installDebianPackages();
  const kubectl = join(await installKubernetes(plan.version), 'kubectl');
  const programs = [];
  for (const node of plan.nodes) {
    programs.push({
      KUBERNETES_BIN: await installKubernetes(node.version),
      RUNC_PREFIX: node.runc ? await installRunc(node.runc) : '',
    });
  }
  if (plan.nodes[0].version !== plan.version)
    throw new Error("node-1 runs the control plane, so has the cluster's version");

  const port = await freePort();
  try {
    await writeFolder(dir, plan, `https://127.0.0.1:${port}`, kubectl);
    const lab = openLab(dir);
    const start = (node: NodePlan) => startNode(dir, node, { ...programs[node.number - 1], PORT: String(port) });
    start(plan.nodes[0]);
    await whileRunning(dir, plan.nodes.slice(0, 1), () =>
      lab.kubectl(['get', '--raw=/readyz', '--request-timeout=5s']),
    );
    await writeFile(join(dir, 'state/api-ready'), '');
    plan.nodes.slice(1).forEach(start);
    await whileRunning(dir, plan.nodes, () => checkReady(lab, plan));
    return lab;
  } catch (error) {
    await takeDown(dir);
    throw error;
  }
}

async function writeFolder(dir: string, plan: LabPlan, server: string, kubectl: string) {
  await mkdir(dir, { recursive: true, mode: 0o700 });
  await writeFile(join(dir, 'lab.json'), JSON.stringify({ server, plan }));
  for (const folder of ['bin', 'home', 'state']) await mkdir(join(dir, folder));
  await symlink(kubectl, join(dir, 'bin/kubectl'));
  await symlink(join(PROJECT_DIR, 'dist/kubectl-mounts.cjs'), join(dir, 'bin/kubectl-mounts'));
  await writeCredentials(dir, server);
  await writeImage(dir);
  for (const node of plan.nodes) await writeServices(dir, plan, node);
  await writeFile(join(dir, 'state/running'), '');
}

function startNode(dir: string, node: NodePlan, settings: Record<string, string>) {
  const log = openSync(join(dir, 'state', node.name, 'init.log'), 'w');
  const env = { ...settings, PATH: NODE_PATH, LAB_DIR: dir, NODE: node.name, NODE_ADDRESS, NODE_JS: process.execPath };
  const script = fileURLToPath(new URL('node.sh', import.meta.url));
  const child = spawn('/bin/bash', [script], { env, cwd: '/', detached: true, stdio: ['ignore', log, log] });
  // The folder is gone already if the cluster was taken down.
  child.on('exit', () => writeFile(join(dir, 'state', node.name, 'init.ended'), '').catch(() => {}));
  child.unref();
  closeSync(log);
}

/** Waits for `check` to pass, but gives up as soon as one of the nodes' programs has ended. */
async function whileRunning(dir: string, nodes: NodePlan[], check: () => Promise<unknown>) {
  const failure = await eventually(async () => {
    const ended = nodes.flatMap((node) => endedServices(join(dir, 'state', node.name)));
    if (ended.length === 0) await check();
    return ended.join('\n');
  }, 240_000);
  if (failure) throw new Error(failure);
}

function endedServices(folder: string) {
  return readdirSync(folder)
    .filter((name) => name.endsWith('.ended'))
    .map((name) => join(folder, name.replace(/ended$/, 'log')))
    .map((log) => `a program of the test cluster ended; ${log} says:\n${readFileSync(log, 'utf8').slice(-2000)}`);
}

async function checkReady(lab: Lab, plan: LabPlan) {
  const { items } = JSON.parse(await lab.kubectl(['get', '--raw=/api/v1/nodes']));
  // Only this controller lifts a new node's not-ready taint.
  const taintsLift = plan.controllers.includes('*') || plan.controllers.includes('nodelifecycle');
  const ready = items.filter(
    ({ spec, status }) =>
      status.conditions.some(({ type, status }) => type === 'Ready' && status === 'True') &&
      !(taintsLift && spec.taints?.some(({ key }) => key === 'node.kubernetes.io/not-ready')),
  );
  if (ready.length < plan.nodes.length) throw new Error(`${ready.length} of ${plan.nodes.length} nodes are ready`);
  await lab.kubectl(['get', '--raw=/api/v1/namespaces/default/serviceaccounts/default']);
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
