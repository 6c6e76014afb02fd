import { parseReleaseOptions } from './release/options.ts';
import { release } from './release/release.ts';
import { runScript } from './tools/script.ts';

await runScript(() => release(parseReleaseOptions(process.argv.slice(2), process.env)));
