/** Sends each draft to the server, and follows its plan. */
import { useEffect, useRef, useState } from 'react';
import type { LivePlan } from '../../server/live/describe-live.js';
import type { SettingsEdit } from '../../server/settings/settings.js';
import { api, ApiError, hasCode, signedOut, withQuery } from '../api/client.js';

/** Lets the keys of one word arrive together. */
const TYPING_MS = 60;
const RETRY_MS = 2000;
const WAIT_SECONDS = 15;

interface Sent {
  readonly body: string;
  readonly attempt: number;
  readonly draft?: string;
  readonly error?: Error;
}

export interface Live {
  /** The server's last word, which may be about an earlier draft. */
  readonly latest: LivePlan | undefined;
  /** The last one that had a result. */
  readonly finished: LivePlan | undefined;
  /** `finished` is the plan of what the form holds now. */
  readonly isCurrent: boolean;
  /** Another window of this person has sent a draft since. */
  readonly isElsewhere: boolean;
  readonly error: Error | undefined;
  /** With `restart`, the program and the real resources are read again. */
  readonly again: (restart: boolean) => void;
}

const isPassing = (error: Error): boolean =>
  error instanceof ApiError && (error.status === 0 || error.status >= 500 || error.status === 401);
const pause = (milliseconds: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Drafts go one at a time, so that the last one sent is the last to arrive. */
function useSent(url: string, body: string, attempt: number, restarts: { current: boolean }): Sent | undefined {
  const [sent, setSent] = useState<Sent>();
  const isSending = useRef(false);
  const isSignedOut = signedOut.use();
  useEffect(() => {
    const isSame = sent?.body === body && sent.attempt === attempt;
    if (isSending.current || isSignedOut || (isSame && !(sent.error && isPassing(sent.error)))) return undefined;
    async function send(): Promise<void> {
      const restart = restarts.current;
      [isSending.current, restarts.current] = [true, false];
      const outcome = await api
        .put<{ draft: string }>(url, { ...(JSON.parse(body) as SettingsEdit), restart })
        .catch((error: Error) => ({ error }));
      isSending.current = false;
      setSent({ body, attempt, ...outcome });
    }
    const timer = setTimeout(() => void send(), isSame ? RETRY_MS : TYPING_MS);
    return () => clearTimeout(timer);
  }, [url, body, attempt, restarts, sent, isSignedOut]);
  return sent;
}

export function useLivePlan(url: string, edit: SettingsEdit): Live {
  const body = JSON.stringify(edit);
  const [attempt, setAttempt] = useState(0);
  const restarts = useRef(false);
  const sent = useSent(url, body, attempt, restarts);
  const [heard, setHeard] = useState<{ latest?: LivePlan; finished?: LivePlan; error?: Error; draft?: string }>({});
  const draft = useRef<string>(undefined);
  useEffect(() => {
    draft.current = sent?.draft;
  }, [sent]);

  const isFollowing = !signedOut.use() && sent?.draft !== undefined;
  useEffect(() => {
    if (!isFollowing) return undefined;
    const stop = new AbortController();
    async function follow(): Promise<void> {
      let after: string | undefined;
      while (!stop.signal.aborted) {
        const mine = draft.current;
        // A connection that has died in silence must not leave a plan looking current.
        const signal = AbortSignal.any([stop.signal, AbortSignal.timeout((WAIT_SECONDS + 10) * 1000)]);
        try {
          const { live } = await api.get<{ live?: LivePlan }>(url, { after, waitSeconds: WAIT_SECONDS }, signal);
          after = live?.tag ?? after;
          if (live)
            setHeard(({ finished }) => ({ latest: live, finished: live.result ? live : finished, draft: mine }));
        } catch (thrown) {
          if (stop.signal.aborted) return;
          after = undefined;
          // The server forgets a draft that nobody follows, as while a laptop sleeps.
          const isGone = hasCode(thrown, 'not-found');
          if (isGone) setAttempt((count) => count + 1);
          const error = thrown instanceof ApiError ? thrown : new Error('the server does not answer');
          setHeard(({ finished }) => ({ finished, ...(!isGone && { error }) }));
          await pause(RETRY_MS);
        }
      }
    }
    void follow();
    return () => {
      stop.abort();
      setHeard(({ finished }) => ({ finished }));
    };
  }, [url, isFollowing]);

  useEffect(
    () => () => {
      if (draft.current) api.delete(withQuery(url, { draft: draft.current })).catch(() => {});
    },
    [url],
  );

  const { latest, finished } = heard;
  const isSent = sent?.body === body && sent.attempt === attempt;
  const isMine = isSent && latest !== undefined && latest.draft === sent.draft;
  return {
    latest: isMine ? latest : latest && { ...latest, status: latest.status === 'starting' ? 'starting' : 'planning' },
    finished,
    isCurrent: isMine && latest.result !== undefined,
    isElsewhere: isSent && latest !== undefined && !isMine && heard.draft === sent.draft,
    error: sent?.error ?? heard.error,
    again(restart) {
      restarts.current = restart;
      setAttempt(attempt + 1);
    },
  };
}
