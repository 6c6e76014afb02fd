import { ManifestFile } from '../../sources/files/edit/manifest-file.ts';
import { merged } from '../../fix/apply.ts';
import type { FixPlan } from '../../fix/plan.ts';
import { renderDiff } from '../../report/render/diff.ts';
import { renderEdit } from '../../report/render/patch.ts';
import { getOrAdd } from '../../shared/collections.ts';
import { listOf, printable } from '../../shared/text.ts';
import type { Session } from '../session.ts';
import { widthOf } from '../terminal.ts';

/** `fix --write` and `fix --diff`. */
export function editFiles(plans: readonly { label: string; plan: FixPlan }[], session: Session): void {
  const { options, io, status } = session;
  const files = new Map<string, ManifestFile>();
  const edit = ({ change }: FixPlan): string | undefined => {
    if (!change) return undefined;
    const { origin } = change.target;
    if (!origin?.address) return 'it is not written in a file of its own, but piped or saved from a cluster';
    const file = getOrAdd(files, origin.file, () => new ManifestFile(origin.file));
    return file.apply(origin.address, change.target.name, (object) => merged(object, { ...change.patch.body }));
  };
  const accounts = plans.map(({ label, plan }) => renderEdit(label, plan, edit(plan), widthOf(io.stderr)));

  const changed = [...files.values()].filter(({ text, original }) => text !== original);
  for (const { name, original, text } of options.has('diff') ? changed : []) {
    const diff = renderDiff(name, original, text);
    if (diff === undefined) status.notice(`The change to ${name} is not shown, since a Secret is on the same lines.`);
    else session.print(io.stdout.isTTY ? diff.replace(/[^\t\r\n]+/g, printable) : diff);
  }
  status.progress('');
  io.stderr.write(accounts.join('\n'));
  if (changed.length === 0) return status.notice('No file was changed.');
  if (!options.has('write')) return status.notice('No file was changed; --write makes these changes.');
  for (const file of changed) file.save();
  status.notice(
    `Wrote ${listOf(
      changed.map(({ name }) => name),
      8,
    )}.`,
  );
}
