import { expect, it } from 'vitest';
import { Intake } from '../../src/declared/intake.ts';
import { ABSENT } from '../../src/shared/fact.ts';

const POSTGRES = {
  name: 'db',
  image: 'postgres:17',
  volumeMounts: [{ name: 'data', mountPath: '/var/lib/postgresql/data' }],
};

function replica(name: string, change: object) {
  const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'db', uid: 'db', controller: true }];
  const spec = { containers: [{ ...POSTGRES, ...change }], volumes: [{ name: 'data', emptyDir: {} }] };
  return structuredClone({ metadata: { name, ownerReferences }, spec });
}

it('gives replicas one shape, also when another pod lies between them', () => {
  const intake = new Intake(ABSENT);
  const shapes = [{}, {}, { image: 'redis:7' }, {}].map(
    (change, index) => intake.pod(replica(`db-${index}`, change), 'default').shape,
  );
  expect(shapes.map((shape) => shapes.indexOf(shape))).toEqual([0, 0, 2, 0]);
});

it.each([
  { image: 'postgres:18' },
  { command: ['sleep', 'infinity'] },
  { args: ['-D', '/srv/data'] },
  { env: [{ name: 'PGDATA', value: '/srv/data' }] },
  { envFrom: [{ configMapRef: { name: 'settings' } }] },
])('reads the program of a replica that differs in %o as it would read it alone', (change) => {
  const intake = new Intake(ABSENT);
  const before = intake.pod(replica('db-0', {}), 'default').shape.programs;
  const after = intake.pod(replica('db-1', change), 'default').shape.programs;
  expect(after).toEqual(new Intake(ABSENT).pod(replica('db-1', change), 'default').shape.programs);
  expect(after).not.toEqual(before);
});
