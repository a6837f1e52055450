import { SignInError } from '../../cloud/token-cache.js';
import { error, Failure } from '../../core/diagnostic.js';

export type Trouble = 'credentials' | 'denied' | 'disabled' | 'missing' | 'unsuitable' | 'unreachable';

export interface ServiceWords {
  readonly title: string;
  /** The remedies, in whole sentences. */
  readonly hints: Readonly<Record<Exclude<Trouble, 'unreachable'>, string>>;
}

/** Words a failed sign-in as a failure of the key service. Any other error is returned unchanged. */
export function signInFailure(words: ServiceWords, key: string, thrown: unknown): unknown {
  if (!(thrown instanceof SignInError)) return thrown;
  if (thrown.reason === 'unreachable') return serviceFailure(words, key, 'unreachable', thrown.message);
  return serviceFailure(
    { ...words, hints: { ...words.hints, credentials: thrown.hint } },
    key,
    'credentials',
    thrown.message,
  );
}

/** `said` is the service's own explanation. */
export function serviceFailure({ title, hints }: ServiceWords, key: string, trouble: Trouble, said = ''): Failure {
  const [code, cause] = (
    {
      credentials: ['no-credentials', `the key for this stack's secrets is in ${title}, and signing in there failed`],
      denied: ['permission-denied', `${title} does not let you use the key ${key}`],
      disabled: ['no-key', `the key ${key} in ${title} is switched off`],
      missing: ['no-key', `${title} has no key ${key}`],
      unsuitable: ['no-key', `${title} refused to use the key ${key}`],
      unreachable: ['no-key', `${title} gave no usable answer about the key ${key}`],
    } as const
  )[trouble];
  const detail = said
    .trim()
    .split(/[\r\n]/)[0]
    ?.slice(0, 400)
    .replace(/\.$/, '');
  const hint =
    trouble === 'unreachable'
      ? 'Check the network and the address in the setting secrets, then run the command again.'
      : hints[trouble];
  return new Failure(error(code, detail ? `${cause}: ${detail}` : cause, { hint }));
}
