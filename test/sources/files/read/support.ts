import { Readable } from 'node:stream';
import fc from 'fast-check';
import { readManifests } from '../../../../src/sources/files/read/read.ts';

export function readText(text: string | Uint8Array) {
  return readManifests(['-'], { recursive: false, stdin: Readable.from([Buffer.from(text)]) });
}

export const CUSTOM_HEAD = 'apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\n';

export const POD = `apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: app
      image: busybox
      volumeMounts:
        - name: config
          mountPath: /etc/app
        - { name: data, mountPath: "/data" }
  volumes:
    - name: config
      configMap:
        name: app
        defaultMode: 0644
    - name: data
      emptyDir:
`;

export const EVERY_STYLE = `${CUSTOM_HEAD}# a comment
plain: some words:no#comment
folded: one
  two
  three
next:
  on the next
  line
double: "a\\tb \\"c\\" \\
  d\\ 
  e

  f"
single: 'it is
  long'
literal: |
  first
    # second

  third
stripped: |-
  text
wrapped: >
  some
  text
list:
- 1
- - yes
  - ~
-   key: 0644 # octal
    k:{"a":1}: {}
- ["a", "b"]
- {a: [1, 2]}
"quoted key": x
`;

const FRAGMENTS = [
  ...' \n\t-:#"\'[]{},&*!|>?\\%@.0é\0'.split(''),
  '  ',
  '- ',
  ': ',
  '\n  ',
  '---\n',
  '<<: ',
  '&a ',
  '*a',
  'null',
  '{{',
  '__proto__',
];

/** `text` after a few cuts, insertions, and repeated or shifted lines. */
export function mutationsOf(text: string) {
  const edit = fc.tuple(fc.noBias(fc.nat(text.length)), fc.nat(4), fc.constantFrom(...FRAGMENTS), fc.nat(6));
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) =>
    edits.reduce((result, [at, how, fragment, length]) => {
      const lineStart = result.lastIndexOf('\n', at) + 1;
      const line = result.slice(lineStart, result.indexOf('\n', lineStart) + 1);
      const splice = (start: number, cut: number, insert: string) =>
        result.slice(0, start) + insert + result.slice(start + cut);
      if (how === 0) return splice(at, length, '');
      if (how === 1) return splice(lineStart, 0, length % 2 ? line : ' '.repeat(length));
      if (how === 2) return splice(lineStart, length % 2 ? line.length : 1, '');
      return splice(at, how - 3, fragment);
    }, text),
  );
}
