import { Notification } from '@mantine/core';
import type { ReactNode } from 'react';
import { createStore } from './store.js';
import { hintOf, sentence } from './words.js';

interface Notice {
  readonly text: string;
  readonly hint?: string | undefined;
  readonly failed?: boolean;
}

const SHOWN_MS = 6000;
const notices = createStore<readonly Notice[]>([]);

const dismiss = (notice: Notice): void => notices.set(notices.get().filter((other) => other !== notice));

/** A failure stays until it is closed, or something else is tried. */
function show(notice: Notice): void {
  notices.set([...notices.get().filter(({ text, failed }) => !failed && text !== notice.text), notice]);
  if (!notice.failed) setTimeout(() => dismiss(notice), SHOWN_MS);
}

export const notify = (text: string): void => show({ text: sentence(text) });
export const notifyFailure = (error: Error): void =>
  show({ text: sentence(error.message), hint: hintOf(error), failed: true });

export function Notices(): ReactNode {
  return (
    <div className="notices" aria-live="polite">
      {notices.use().map((notice) => (
        <Notification
          key={notice.text}
          role={notice.failed ? 'alert' : 'status'}
          color={notice.failed ? 'red' : 'green'}
          title={notice.text}
          withBorder
          onClose={() => dismiss(notice)}
          closeButtonProps={{ 'aria-label': 'Dismiss' }}
        >
          {notice.hint}
        </Notification>
      ))}
    </div>
  );
}
