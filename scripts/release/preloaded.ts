// The entry of a binary that starts from a V8 snapshot. What is imported here is loaded once, as the binary is built,
// so none of it may read the environment, the clock or a user's file as it loads.
import '../../src/cli/actions/list.ts';
import '../../src/kube/connect.ts';
import '../../src/sources/files/read/read.ts';

export { main } from '../../src/cli/main.ts';
export { runProcess } from '../../src/process.ts';
