import type { Verdict } from '../../model/access/permission.ts';
import type { Check } from '../../model/access/trace.ts';
import type { PathReport } from '../report.ts';
import { renderTable } from './table.ts';
import { paragraph } from './text.ts';
import type { View } from './view.ts';

const HEADLINES: Readonly<Record<Verdict, string>> = {
  yes: 'can write to',
  no: 'cannot write to',
  unknown: 'may or may not be able to write to',
};
const STYLES = { yes: 'good', no: 'error', unknown: 'warning' } as const;

/** What `--path` shows. */
export function renderTrace(trace: PathReport, view: View): string {
  const { container, path, resolvedPath, volume, mountPath, nodePath, node, user, canWrite, checks } = trace;
  const { imageVolume, lostWith, help } = trace;
  const mounted = volume === undefined ? 'in no volume' : `in volume ${volume}, mounted at ${mountPath}`;
  // Where the image's VOLUME was only derived, the mount is still named.
  const holder = imageVolume ? `${volume ? 'probably ' : ''}in the image's own VOLUME ${imageVolume}` : mounted;
  const loss = lostWith && canWrite !== 'no' && `what is written there will be lost with the ${lostWith}`;
  const table = renderTable<Check>(
    [
      { title: 'CHECK', cell: ({ check }) => check },
      { title: 'PATH', cell: (check) => check.path, comfortable: 30 },
      { title: 'OK', cell: ({ verdict }) => verdict, style: ({ verdict }) => STYLES[verdict] },
      { title: 'WHY', cell: ({ detail }) => detail, comfortable: 50 },
    ],
    checks,
    { ...view, width: view.width - 2 },
  );
  return [
    paragraph('', `Container "${container}" ${HEADLINES[canWrite]} ${path}`, view.width),
    paragraph('  it runs as ', user, view.width),
    paragraph(
      '  ',
      `${resolvedPath === path ? 'the path is' : `the path leads to ${resolvedPath},`} ${holder}`,
      view.width,
    ),
    ...(loss ? [paragraph('  ', loss, view.width)] : []),
    ...(nodePath && !imageVolume ? [paragraph('  ', `on ${node ?? 'the node'} it is ${nodePath}`, view.width)] : []),
    '',
    table.replace(/^/gm, '  '),
    ...(help ? ['', paragraph('  help: ', help, view.width)] : []),
  ].join('\n');
}
