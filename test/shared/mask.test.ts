import { expect, it } from 'vitest';
import { maskCredentials } from '../../src/shared/mask.ts';

it.each([
  'postgres://app:hunter2@db:5432/shop',
  'redis://:hunter2@cache',
  'dsn app:hunter2@tcp(db:3306)/shop',
  'amqp://app:a@hunter2@queue/',
  'GET /items?token=hunter2&page=2',
  '{"user":"app","password":"a \\" hunter2"}',
  'msg="{\\"api_key\\":\\"hunter2\\"}"',
  "{'client_secret': 'hunter2'}",
  'DB_PASSWORD=hunter2 PORT=1',
  'password: hunter2',
  'mount -t cifs -o username=app,password=hunter2 //nas/share',
  'client --password hunter2',
  'Authorization: Bearer hunter2hunter2',
  'AccountKey=hunter2;',
])('masks %s', (line) => {
  expect(maskCredentials(line)).not.toContain('hunter2');
});

it.each([
  'open /var/run/secrets/kubernetes.io/serviceaccount/token: permission denied',
  'cannot read password: open /keys/password: permission denied',
  'token_file=/keys/token: Permission denied',
  'secret "keys" not found',
  'pulling app:1@sha256:abc',
  '2026-01-01T10:00:00Z http://db:5432/ failed',
])('leaves %s', (line) => {
  expect(maskCredentials(line)).toBe(line);
});
