/** The parts of an SDK error that matter. */
export interface Failure {
  /** Undefined if no reply came. */
  readonly status: number | undefined;
  /** Azure's code, or the system's for a network failure. Empty if there is none. */
  readonly code: string;
  readonly message: string;
  readonly request: { readonly method: string; readonly url: string } | undefined;
}

interface SdkError {
  readonly statusCode?: number;
  readonly code?: unknown;
  readonly request?: Failure['request'];
}

export function failureOf(thrown: unknown): Failure {
  if (!(thrown instanceof Error)) return { status: undefined, code: '', message: String(thrown), request: undefined };
  const { statusCode, code, request } = thrown as SdkError;
  return { status: statusCode, code: typeof code === 'string' ? code : '', message: thrown.message, request };
}

// A 404 also answers for an unknown subscription, a wrong endpoint, and an account that is not quite ready.
const GONE = new Set([
  'ResourceGroupNotFound',
  'ResourceNotFound',
  'ParentResourceNotFound',
  'StorageAccountNotFound',
  'ContainerNotFound',
  'ShareNotFound',
  'QueueNotFound',
]);

export function isGone(thrown: unknown): boolean {
  const { status, code } = failureOf(thrown);
  return status === 404 && GONE.has(code);
}

const BUSY = new Set([
  'StorageAccountOperationInProgress',
  'StorageAccountIsNotProvisioned',
  'SubscriptionOperationInProgress',
  'AnotherOperationInProgress',
  'ContainerBeingDeleted',
  'ShareBeingDeleted',
  'QueueBeingDeleted',
  'RetryableError',
  'ReferencedResourceNotProvisioned',
  'ConflictingServerOperation',
  'ConflictingDatabaseOperation',
  'ServerIsBusy',
  'ServiceBusy',
  // Only asked for once the account allows it, which takes a while to reach the blob service.
  'PublicAccessNotPermitted',
]);

/** The same request will succeed once Azure has caught up with an earlier change. */
export function isBusy(thrown: unknown): boolean {
  const { status, code, message } = failureOf(thrown);
  // Resource Manager wraps what the blob service says in this one code.
  if (code === 'ContainerOperationFailure') return status === 404 || message.includes('being deleted');
  if (code === 'Conflict') return /in progress|another operation|ongoing/i.test(message);
  return BUSY.has(code);
}
