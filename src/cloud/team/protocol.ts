/** What the team server and the commands that use it agree on. */
import type { Json } from '../../core/value.js';

/** The body of every answer with a status of 400 or more. */
export interface Refused {
  readonly error: { readonly code: string; readonly message: string; readonly hint?: string };
}

export interface HeldValue<T = Json> {
  /** Left out for a secret, if the caller may not use the stack's key. */
  readonly value?: T;
  readonly secret: boolean;
  /** In words, such as `environment aws-prod`. */
  readonly origin: string;
}

/** What the server adds to a stack's files. Every command gets it, on a laptop and in a job. */
export interface StackContext {
  /** Goes up with every change that could alter a plan. */
  readonly revision: number;
  readonly sandbox: boolean;
  readonly requiresApproval: boolean;
  /** The server is the demo, which refuses `allowInSandbox`. */
  readonly demo?: boolean | undefined;
  /** Config values that win over the stack file. */
  readonly settings: Readonly<Record<string, HeldValue>>;
  /** Config values from environments. The stack file wins over them, and a program ignores those it does not declare. */
  readonly config: Readonly<Record<string, HeldValue>>;
  /** Environment variables for providers and commands. */
  readonly variables: Readonly<Record<string, HeldValue<string>>>;
  /** Only for a trusted job of a real stack, which gets the tokens from `job/identity`. */
  readonly identity?: CloudIdentity | undefined;
  readonly environments: readonly { readonly name: string; readonly version: number }[];
  /** Each `rule` has the form of an entry under a program's `policies`. */
  readonly policies: readonly { readonly name: string; readonly rule: Json }[];
}

/** Who a job is in each cloud. */
export interface CloudIdentity {
  readonly aws?: { readonly role: string } | undefined;
  readonly azure?: { readonly tenant: string; readonly client: string; readonly subscription?: string } | undefined;
  readonly google?: { readonly provider: string; readonly serviceAccount?: string } | undefined;
}

export interface CloudTokens {
  readonly identity: CloudIdentity;
  readonly tokens: Readonly<Partial<Record<keyof CloudIdentity, string>>>;
  readonly run?: number | undefined;
  /** When to ask for new ones. These last many times as long. */
  readonly renewSeconds: number;
}

/** The events that a webhook gets unless it chooses others. */
export const DEFAULT_EVENTS: readonly string[] = [
  'run.waiting',
  'run.done',
  'run.failed',
  'run.interrupted',
  'drift.found',
  'schedule.waiting',
  'schedule.failed',
];
