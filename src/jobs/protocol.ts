/**
 * What the server, a runner and a job say to each other.
 *
 * With the runner's token:
 *   POST /api/jobs/claim           ClaimRequest -> { job?: Job }, after waiting up to `waitSeconds` for one
 *   POST /api/jobs/ID/heartbeat    {} -> { cancel }, after waiting a quarter of the lease for a cancel. 409: the job is lost
 *   GET  /api/jobs/ID/source       the stored program, as a zip
 *   PUT  /api/jobs/ID/source       the zip of a git source that the runner has fetched, with ?commit=, before the job starts
 *   POST /api/jobs/ID/end          JobEnd, once the job's process has gone. Only now does its result count
 *
 * With the job's token, below /api/projects/PROJECT/stacks/STACK:
 *   POST /job/events               { events: StackEvent[] }. Sending an event again is harmless
 *   POST /job/result               JobResult. The first one stands
 *
 * A job of the phase `live` calls these instead, until it is cancelled:
 *   GET  /job/draft?after=TAG      -> { draft?: LiveDraft }, after waiting for one with another tag
 *   POST /job/live                 LiveResult
 *
 * Zips are sent as application/zip. The routes by which people ask for runs are in src/server/runs.
 */
import type { Declarations } from '../core/declaration.js';
import type { Json } from '../core/value.js';
import type { Report, ReportedDiagnostic } from '../report/report.js';

/** The limits on a program: its zip's size, its files, and their size. */
export const SOURCE_LIMITS = { zippedMegabytes: 32, files: 20_000, megabytes: 256 } as const;

export interface ClaimRequest {
  /** Tells this runner from others that have the same token. */
  readonly runner: string;
  readonly version: string;
  /** Its jobs can read nothing of the runner's own. */
  readonly isolated: boolean;
  /** It runs in the server. Unless it is isolated, it gets only the programs of the server's administrators. */
  readonly builtIn: boolean;
  /** It asks for a live plan in place of a run's job. Those last long, so they have slots of their own. */
  readonly live?: boolean;
  /** Up to 60. */
  readonly waitSeconds: number;
}

export type StateEdit =
  | { readonly edit: 'forget'; readonly address: string }
  | { readonly edit: 'adopt'; readonly address: string; readonly id: string }
  | { readonly edit: 'move'; readonly from: string; readonly to: string }
  | { readonly edit: 'restore'; readonly snapshot: string }
  /** `state` is the text of an export. */
  | { readonly edit: 'import'; readonly state: string; readonly force?: boolean };

/** What a run is to do. */
export type Work =
  | {
      readonly operation: 'preview' | 'up' | 'destroy';
      readonly targets?: readonly string[];
      readonly exclude?: readonly string[];
      readonly replace?: readonly string[];
      readonly keepGoing?: boolean;
    }
  | { readonly operation: 'drift' | 'refresh' | 'rotate-key' }
  | ({ readonly operation: 'edit-state' } & StateEdit)
  | { readonly operation: 'migrate'; readonly place: string };

export type JobSource =
  | { readonly kind: 'stored' }
  | {
      readonly kind: 'git';
      readonly repository: string;
      readonly branch: string;
      /** The branch's newest if left out. It must be on that branch. */
      readonly commit?: string;
      /** For the runner alone. */
      readonly credentials?: { readonly user: string; readonly password: string };
      readonly allowNetwork: readonly string[];
    };

export interface Job {
  readonly id: string;
  /** For this job alone. It ends with the job. */
  readonly token: string;
  readonly leaseSeconds: number;
  readonly project: string;
  readonly stack: string;
  readonly sandbox: boolean;
  /** The stack file to use if the program has none of the stack's name, as for a stack from the catalogue. */
  readonly baseStack?: string;
  /** False if the job gets no key, no secrets and no credentials. */
  readonly trusted: boolean;
  readonly source: JobSource;
  /** The program's folder within the source. Empty for the top. */
  readonly folder: string;
  readonly work: Work;
  /** `plan` changes nothing, and `apply` does what was planned. `live` plans again after each edit of a settings form. */
  readonly phase: 'plan' | 'apply' | 'live';
  /** For `apply`: the saved plan's text, where the operation has one. */
  readonly plan?: string;
  /** For `apply`: the addresses whose loss of data was consented to. */
  readonly allowDataLoss?: readonly string[];
  /** For `plan`: the seed of the live plan that it must repeat. */
  readonly seed?: string;
  /** For the state's history: who asked, and why. */
  readonly requester: string;
  readonly message: string;
}

/** What a settings form needs to know of the program. It holds no secret. */
export interface ProgramOutline {
  readonly config: Declarations;
  /** Each value that the stack has apart from the server's settings. A secret has no `value`. */
  readonly values: Readonly<
    Record<string, { readonly value?: Json; readonly secret: boolean; readonly origin: string }>
  >;
}

export interface JobResult {
  /** `planned` ends the phase `plan`, and `done` the phase `apply`. */
  readonly status: 'planned' | 'done' | 'failed' | 'interrupted';
  readonly report?: Report;
  /** The text of the saved plan. */
  readonly plan?: string;
  /** For work that has no report: what it will do or did, in sentences. */
  readonly summary?: readonly string[];
  readonly diagnostics: readonly ReportedDiagnostic[];
  readonly outline?: ProgramOutline;
}

/** What a live job is to plan next. The draft's values reach it as the stack's settings, like those of a run. */
export interface LiveDraft {
  /** Names the draft and the stack's revision. */
  readonly tag: string;
  /** For the names of new resources. It changes whenever the job has to read the stack afresh. */
  readonly seed: string;
}

/** The program's outline, or what came of the draft with this tag. A plan with errors has no report. */
export type LiveResult =
  | { readonly outline: ProgramOutline }
  | { readonly tag: string; readonly report?: Report; readonly diagnostics: readonly ReportedDiagnostic[] };

export interface JobEnd {
  /** Why the job could not start, or how its process died. The server uses it if the job sent no result. */
  readonly diagnostics: readonly ReportedDiagnostic[];
}
