import type { Examined, Finding, MountReport, Result } from '../report.ts';
import { groupBy, unique } from '../../shared/collections.ts';
import { listOf, plural } from '../../shared/text.ts';
import { renderFinding } from './finding.ts';
import { joinBlocks, renderCounts, renderUnchecked } from './footer.ts';
import { renderTable, type Column } from './table.ts';
import { paragraph } from './text.ts';
import { renderTrace } from './trace.ts';
import { paint, type View } from './view.ts';

/** For each workload: its mounts, once for all the pods in which they are the same, and then its findings. */
export function renderExplanation({ report, examined, sourceLines }: Result, view: View): string {
  const keyOf = ({ namespace, workload }: Examined | Finding): string => `${namespace}/${workload}`;
  const findings = groupBy(report.findings, keyOf);
  const workloads = groupBy(examined, keyOf);
  const blocks = [...workloads].flatMap(([key, pods]) => {
    const containers = unique(pods.flatMap(({ mounts }) => mounts.map(({ container }) => container)));
    const explain = ([finding, ...alsoAt]: readonly [Finding, ...Finding[]]): string => {
      const namesPods = pods.length > 1 && Math.max(finding.pods.length, finding.nodes.length) < pods.length;
      return renderFinding(
        finding,
        { sourceLine: sourceLines.get(finding)?.(), alsoAt, namesPods, namesContainer: containers.length > 1 },
        view,
      );
    };
    const alike = groupBy(pods, (pod) => appearanceOf(pod, view));
    return [
      ...[...alike.values()].flatMap((group) => renderPods(group, view)),
      ...foldRepeats(findings.get(key) ?? []).map(explain),
    ];
  });
  const footer = [renderCounts(report, view), renderUnchecked(report, view, workloads.size > 1)];
  return joinBlocks([...blocks, footer.filter(Boolean).join('\n')]);
}

/** Findings that say the same of different paths are told once. */
function foldRepeats(findings: readonly Finding[]): [Finding, ...Finding[]][] {
  const gistOf = ({ rule, severity, container, path = '', message, notes, help, pods, fixable }: Finding): string =>
    JSON.stringify([rule, severity, container, message.replace(path, ''), notes, help, pods, fixable]);
  return [...groupBy(findings, gistOf).values()];
}

function appearanceOf({ mounts, paths, planned, location }: Examined, view: View): string {
  const cells = mounts.map((mount) => columnsOf(view).map(({ cell }) => cell(mount)));
  return JSON.stringify([cells, paths.map(({ checks }) => checks), planned && location]);
}

function renderPods([first, ...others]: readonly [Examined, ...Examined[]], view: View): string[] {
  const { namespace, workload, pod, node, kubelet, runtime, assumed, planned, location, mounts, paths } = first;
  const name = planned ? `${workload.replace('/', ` ${namespace}/`)}` : `Pod ${namespace}/${pod}`;
  const place = [
    planned && location && `in ${location.file}`,
    node ? `on ${node}` : !location && (planned ? 'has no pods; its template' : 'has no node yet'),
  ];
  const software = [`${assumed ? 'assuming ' : ''}kubelet ${kubelet}`, runtime].filter(Boolean).join(', ');
  const heading = paragraph('', `${[name, ...place].filter(Boolean).join(' ')} (${software})`, view.width);
  const rest = others.map((other) => (planned ? other.node : other.pod) ?? '');
  return [
    paint(view, 'strong', heading) +
      (others.length > 0
        ? `\n${paragraph('', `and ${plural(others.length, planned ? 'other node' : 'pod')} like it: ${listOf(rest)}`, view.width)}`
        : ''),
    mounts.length > 0 ? renderTable(columnsOf(view), mounts, view) : 'It mounts no volume.',
    ...paths.map((trace) => renderTrace(trace, view)),
  ];
}

function containerCell({ container, containerType }: MountReport): string {
  return containerType === 'regular' ? container : `${container} (${containerType})`;
}

function volumeCell({ volumeType, volume }: MountReport): string {
  // The token volume's name differs in every pod.
  if (/^kube-api-access-.{5}$/.test(volume)) return 'API token';
  return `${volumeType === 'persistentVolumeClaim' ? 'pvc' : volumeType}/${volume}`;
}

function accessCell({ canRead, canWrite }: MountReport): string {
  const words = Object.entries({ read: canRead, write: canWrite }).filter(([, verdict]) => verdict !== 'no');
  if (canRead === 'unknown' && canWrite === 'unknown') return 'unknown';
  return words.map(([word, verdict]) => (verdict === 'yes' ? word : `${word}?`)).join(',') || 'none';
}

function columnsOf({ wide }: View): Column<MountReport>[] {
  const columns: Column<MountReport>[] = [
    { title: 'CONTAINER', cell: containerCell, heading: containerCell, comfortable: 20 },
    { title: 'PATH', cell: ({ mountPath }) => mountPath, comfortable: 34 },
    { title: 'VOLUME', cell: volumeCell, comfortable: 26 },
    { title: 'DECLARED', cell: ({ declared }) => declared },
    {
      title: 'EFFECTIVE',
      cell: ({ effective, basis }) => (basis === 'observed' ? `${effective} (seen)` : effective),
      style: ({ declared, effective }) => (declared === effective ? undefined : 'warning'),
    },
    { title: 'ACCESS', cell: accessCell, style: ({ canRead }) => (canRead === 'no' ? 'error' : undefined) },
  ];
  const extra: Column<MountReport>[] = [
    { title: 'SUBPATH', cell: ({ subPath, subPathExpr }) => subPathExpr ?? subPath ?? '-' },
    { title: 'PROPAGATION', cell: ({ propagation }) => propagation },
    { title: 'RECURSIVE-RO', cell: ({ recursiveReadOnly }) => recursiveReadOnly ?? '-' },
    {
      title: 'ON THE NODE',
      cell: ({ hostPath: host }) =>
        host ? `${host.path}: ${host.found}${host.mode ? ` ${host.uid}:${host.gid} ${host.mode}` : ''}` : '-',
    },
  ];
  return wide ? [...columns, ...extra] : columns;
}
