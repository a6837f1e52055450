import { SIGN_IN_HINT } from '../../../../src/cloud/google/sources.js';
import type { SignInError } from '../../../../src/cloud/token-cache.js';
import { ProviderError, type ProviderErrorOptions } from '../../../../src/plugin/index.js';
import type { Operation } from './request.js';

const SERVICES = {
  bigquery: { title: 'BigQuery', role: 'BigQuery Data Owner' },
  storage: { title: 'Cloud Storage', role: 'Storage Admin' },
} as const;
const VERBS = { GET: 'read', POST: 'create', PATCH: 'change', DELETE: 'delete' } as const;
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ERR_TLS_.*|.*CERT.*|UNABLE_TO_VERIFY_.*)$/;

/** `uncertain` is a reply that was lost or a fault in the service: the request may have had its effect. */
type Kind = 'refused' | 'throttled' | 'uncertain' | 'unreachable';

interface Facts {
  readonly kind: Kind;
  readonly status: number | undefined;
  readonly reason: string | undefined;
  readonly detail: string;
}

/** An SDK's error, in plain words and with a remedy. */
export class ApiFailure extends ProviderError {
  readonly kind: Kind;
  readonly status: number | undefined;
  readonly reason: string | undefined;
  /** Google itself says that the object does not exist. A proxy's 404, or an unknown project, does not count. */
  readonly gone: boolean;

  constructor(thrown: unknown, request: Operation, project: string, earlierTryUncertain: boolean) {
    const facts = factsOf(thrown);
    const { message, ...options } = explain(facts, request, project);
    const uncertain = earlierTryUncertain || (facts.kind === 'uncertain' && request.method !== 'GET');
    // The SDK's error is not kept as the cause, because it holds the request's headers.
    super(message, { ...options, uncertain });
    this.kind = facts.kind;
    this.status = facts.status;
    this.reason = facts.reason;
    this.gone = facts.status === 404 && facts.reason === 'notFound' && !lacksProject(facts);
  }
}

export function signInFailure({ reason, message, hint }: SignInError, uncertain: boolean): ProviderError {
  return new ProviderError(message, {
    code: reason === 'unreachable' ? 'provider-error' : 'no-credentials',
    hint,
    uncertain,
  });
}

export function hasStatus(thrown: unknown, status: number): thrown is ApiFailure {
  return thrown instanceof ApiFailure && thrown.status === status;
}

function factsOf(thrown: unknown): Facts {
  const { code, errors, message } = thrown as {
    code?: number | string;
    errors?: { reason?: string; message?: string }[];
    message: string;
  };
  if (typeof code !== 'number') {
    const kind = NEVER_SENT.test(code ?? '') ? 'unreachable' : 'uncertain';
    return { kind, status: undefined, reason: undefined, detail: code ?? message };
  }
  const reason = errors?.[0]?.reason;
  const throttled = code === 429 || reason === 'rateLimitExceeded' || reason === 'userRateLimitExceeded';
  const kind = throttled ? 'throttled' : code >= 500 || code === 408 ? 'uncertain' : 'refused';
  return { kind, status: code, reason, detail: errors?.[0]?.message ?? `HTTP status ${code}` };
}

function lacksProject({ detail }: Facts): boolean {
  return /^(Not found: Project|Unknown project|The requested project was not found)/i.test(detail);
}

function explain(facts: Facts, request: Operation, project: string): ProviderErrorOptions & { message: string } {
  const { title, role } = SERVICES[request.service];
  const action = `${VERBS[request.method]} ${request.what}`;
  const message = `${title} would not ${action}: ${facts.detail}`;

  if (facts.kind === 'unreachable') {
    return {
      message: `${title} cannot be reached (${facts.detail})`,
      hint: 'Check the network connection, and the provider’s "endpoint" if it has one.',
    };
  }
  if (facts.kind === 'uncertain') {
    return {
      message: `${title} gave no valid answer when asked to ${action} (${facts.detail})`,
      hint: 'Run the command again: Drystone picks up where it stopped.',
    };
  }
  if (facts.kind === 'throttled') return { message, hint: 'Wait a minute and run it again, or lower --parallel.' };
  if (facts.status === 401) {
    return {
      code: 'no-credentials',
      message: 'Google Cloud did not accept your credentials; they may have expired',
      hint: SIGN_IN_HINT,
    };
  }
  if (lacksProject(facts)) return { message, hint: `Check that "${project}" is the ID of your project.` };
  if (facts.reason === 'accessNotConfigured' || /has not enabled BigQuery/.test(facts.detail)) {
    return { message, hint: `Run "gcloud services enable ${request.service}.googleapis.com --project ${project}".` };
  }
  if (facts.reason === 'billingNotEnabled' || facts.reason === 'accountDisabled') {
    return { message, hint: `Link the project "${project}" to an active billing account in the Google Cloud console.` };
  }
  if (facts.reason === 'quotaExceeded') {
    return {
      message,
      hint: 'Wait until the quota renews, or ask for more under "Quotas" in the Google Cloud console.',
    };
  }
  if (facts.reason === 'retentionPolicyNotMet') {
    return { message, hint: 'Release the hold on the file, or wait until its retention period is over.' };
  }
  if (facts.status === 403) {
    return {
      code: 'permission-denied',
      message: `you are not allowed to ${action}: ${facts.detail}`,
      hint: `Ask an administrator of the project "${project}" for that permission. The role "${role}" usually has it.`,
    };
  }
  if (facts.status === 404 && facts.reason === 'notFound') {
    return {
      code: 'not-found',
      message,
      hint: 'Check that name. If this program creates it, refer to it with ${...} so that it is created first.',
    };
  }
  if (facts.status === 400) return { code: 'invalid-value', message, hint: 'Correct that value and run it again.' };
  return {
    message,
    hint:
      facts.reason === undefined
        ? 'The answer did not come from Google. Check your proxy, and the provider’s "endpoint" if it has one.'
        : 'Another change may be under way, or a rule of your organisation may forbid this one.',
  };
}
