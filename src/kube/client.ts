import { UserError } from '../shared/errors.ts';
import type { Status } from '../shared/status.ts';

/** What a connection takes from the program around it. */
export interface Host {
  readonly env: NodeJS.ProcessEnv;
  readonly status: Status;
}

export type Query = Readonly<Record<string, string | undefined>>;

export interface RequestOptions {
  readonly query?: Query;
  /** Ask for PartialObjectMetadata, where the server has it. */
  readonly metadataOnly?: boolean;
  /** For a list: leave out `metadata.managedFields`, where that saves parsing them. */
  readonly withoutManagedFields?: boolean;
  /** For a list: items wait for the turn of their namespace, while one further page downloads. */
  readonly turnOf?: (namespace: string) => Promise<unknown>;
  /** Ask for the rows that `kubectl get` prints, and accept nothing else. */
  readonly asTable?: boolean;
  /** When it fires, a request fails with its reason; `lines` just ends. */
  readonly signal?: AbortSignal;
}

export interface ExecTarget {
  readonly namespace: string;
  readonly pod: string;
  readonly container: string;
}

export interface ExecResult {
  readonly stdout: string;
  readonly stderr: string;
  /** Undefined when the signal ended the wait first. */
  readonly exitCode: number | undefined;
}

export interface Attached {
  send(text: string): void;
  /** What it prints from now on. It ends with the connection. */
  readonly lines: AsyncIterator<string>;
}

/**
 * One API server, reached as kubectl would reach it. A refusal by the server is an `ApiError`;
 * a server that cannot be reached, or that does not accept the credentials, is a plain `UserError`.
 */
export interface ApiClient {
  /** For people: the context's name, or the server's address where there is none. */
  readonly context: string;
  /** From `--namespace`, else the context, else the pod that we run in, else `default`. */
  readonly namespace: string;
  /** Requests sent so far, retries included. */
  readonly requestCount: number;
  get<T>(path: string, options?: RequestOptions): Promise<T>;
  text(path: string, options?: RequestOptions): Promise<string>;
  /** Each item is handed over once; a large page comes in several calls. The next page downloads while `onPage` runs. */
  list<T>(path: string, onPage: (items: T[]) => void, options?: RequestOptions): Promise<void>;
  /** The lines of a watch or a followed log, as they come, until it ends or the signal fires. It has no time limit. */
  lines(path: string, options: RequestOptions): AsyncIterable<string>;
  create<T>(path: string, body: unknown, options?: RequestOptions): Promise<T>;
  /** A strategic merge patch, always as a dry run. */
  tryPatch(path: string, patch: unknown): Promise<void>;
  delete(path: string, options?: RequestOptions): Promise<void>;
  /** Needs `get` on pods/exec. A command that cannot be started is an `ApiError` too, with code 500. */
  exec(target: ExecTarget, command: readonly string[], signal: AbortSignal): Promise<ExecResult>;
  /** Joins a running container's stdin and stdout, until the signal fires. Needs `get` on pods/attach. */
  attach(target: ExecTarget, signal: AbortSignal): Promise<Attached>;
  /** Ends every request and connection. */
  close(): void;
}

/** The body of the server's refusal. */
export interface ApiStatus {
  readonly reason?: string;
  /** With a 410 for a list: a token that goes on from the same place, in newer data. */
  readonly metadata?: { readonly continue?: string };
  readonly details?: {
    readonly kind?: string;
    readonly name?: string;
    readonly causes?: readonly { readonly reason?: string; readonly field?: string; readonly message?: string }[];
  };
}

export class ApiError extends UserError {
  readonly code: number;
  readonly status: ApiStatus;

  constructor(code: number, message: string, status: ApiStatus = {}) {
    super(message);
    this.code = code;
    this.status = status;
  }
}

export function isApiError(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && (codes.length === 0 || codes.includes(error.code));
}

/** The path of a collection or an object. Each name stays one segment, whatever it holds. */
export function apiPath(apiVersion: string, namespace: string | undefined, ...segments: string[]): string {
  const names = namespace === undefined ? segments : ['namespaces', namespace, ...segments];
  const invalid = names.find((name) => ['', '.', '..'].includes(name) || /[/%]/.test(name));
  if (invalid !== undefined) throw new UserError(`"${invalid}" is not a valid name in Kubernetes`);
  return [apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`, ...names.map(encodeURIComponent)].join('/');
}
