import { Button, Group, TextInput } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import { Form } from './form.js';
import { createStore } from './store.js';
import { TopDialog } from './top-dialog.js';

export interface Question {
  readonly title: string;
  /** What will happen, and whether it can be undone. */
  readonly text: ReactNode;
  /** The button's label, such as "Delete the team". */
  readonly action: string;
  /** True unless it is given. */
  readonly danger?: boolean;
  /** Text that must be typed first, for what cannot be undone. */
  readonly typed?: string;
  readonly onConfirm: () => void;
}

const asked = createStore<(Question & { readonly open: boolean }) | undefined>(undefined);

/** Asks before a dangerous action. */
export const confirm = (question: Question): void => asked.set({ ...question, open: true });

function Answer({ question, close }: { readonly question: Question; readonly close: () => void }): ReactNode {
  const { text, action, danger = true, typed = '', onConfirm } = question;
  const [given, setGiven] = useState('');
  return (
    <Form
      onSubmit={() => {
        if (!asked.get()?.open) return;
        close();
        onConfirm();
      }}
    >
      <div>{text}</div>
      {typed && (
        <TextInput
          label={`Type ${typed} to confirm`}
          value={given}
          onChange={({ target }) => setGiven(target.value)}
          autoComplete="off"
          autoCapitalize="none"
          data-autofocus
        />
      )}
      <Group justify="flex-end">
        <Button variant="default" onClick={close} data-autofocus>
          Go back
        </Button>
        <Button type="submit" color={danger ? 'red' : undefined} disabled={given.trim() !== typed}>
          {action}
        </Button>
      </Group>
    </Form>
  );
}

export function ConfirmDialog(): ReactNode {
  const question = asked.use();
  const close = (): void => asked.set(question && { ...question, open: false });
  // A question belongs to the screen that asked it.
  useWindowEvent('popstate', close);
  return (
    <TopDialog opened={question?.open ?? false} onClose={close} title={question?.title} zIndex={250}>
      {question && <Answer key={question.title} question={question} close={close} />}
    </TopDialog>
  );
}
