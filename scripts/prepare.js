// Plain JavaScript, since it may run before any tool is there: `npm install --global git+URL` hands its --global on to
// the install inside the clone, which then puts nothing in node_modules.
/* oxlint-disable typescript/no-unsafe-assignment, typescript/no-unsafe-member-access */
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

function npm(...args) {
  execFileSync(process.execPath, [process.env.npm_execpath, ...args, '--global=false', '--prefix=.'], {
    stdio: 'inherit',
  });
}

if (!existsSync('node_modules/tsx')) npm('ci', '--include=dev', '--ignore-scripts', '--dry-run=false');
npm('run', 'build');
