// A program of its own, since V8's compiled code is valid only for the Node that made it.
// Node's own cache holds the top level alone. This one holds every function, so that none is compiled at run time.
import { readFileSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

const [sourceFile = '', cacheFile = ''] = process.argv.slice(2);
setFlagsFromString('--no-lazy');
const script = new Script(readFileSync(sourceFile, 'utf8'));
// V8 refuses code that was saved under other flags.
setFlagsFromString('--lazy');
writeFileSync(cacheFile, script.createCachedData());
