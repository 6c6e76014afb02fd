// A program of its own, since pkg needs a newer Node than the rest of the project and reads HOME.
// Its command line cannot pass these settings on, so this calls the module behind it.
import { createRequire } from 'node:module';
import { runScript } from '../tools/script.ts';
import { SNAPSHOT_FLAGS } from './snapshot.ts';
import { NODE_VERSION, nodeArch, targetNamed } from './targets.ts';

const PKG_PLATFORMS = { linux: 'linux', darwin: 'macos', windows: 'win' } as const;

await runScript(async () => {
  const load = createRequire(new URL('pkg/package.json', import.meta.url));
  const { default: sea } = load('@yao-pkg/pkg/lib-es5/sea.js') as {
    default: (entry: string, options: object) => Promise<void>;
  };
  const [entry = '', name = '', output = '', form] = process.argv.slice(2);
  const target = targetNamed(name);
  const seaConfig = {
    disableExperimentalSEAWarning: true,
    useSnapshot: form === 'snapshot',
    useCodeCache: false,
    // A NODE_OPTIONS meant for the user's own projects must not break the plugin.
    execArgvExtension: 'none',
    execArgv: [
      // V8's young heap would begin so small that a short run collects often, and grow by 30 MiB for little gain.
      '--min-semi-space-size=4',
      '--max-semi-space-size=4',
      // Each of V8's helper threads holds memory of its own, and more of them make no run faster.
      '--v8-pool-size=1',
      // Each connection is given its authorities, so Node need not parse its own at the start.
      '--use-openssl-ca',
      ...(form === 'snapshot' ? SNAPSHOT_FLAGS : []),
    ],
  };
  await sea(entry, {
    targets: [{ nodeRange: `node${NODE_VERSION}`, platform: PKG_PLATFORMS[target.os], arch: nodeArch(target), output }],
    seaConfig,
    // pkg passes over a failure to sign, so sign.ts does it.
    signature: false,
  });
});
