#!/usr/bin/env node
// kubectl runs this to complete `kubectl mounts ...` when the plugin was installed with npm.
process.argv.splice(2, 0, '__complete');
require('../dist/kubectl-mounts.cjs');
