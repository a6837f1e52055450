/** What can be asked of a stack. Whatever changes something waits after its plan, so that a person sees that first. */
import { Button, Group, Menu, Modal, Text, Textarea } from '@mantine/core';
import type { UseMutationResult } from '@tanstack/react-query';
import { ChevronDown } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { Run, RunRequest } from '../../server/runs/schemas.js';
import type { Stack } from '../../server/stacks/schemas.js';
import { runAddress, stackApi, type StackName, type StackTab } from '../addresses.js';
import { api } from '../api/client.js';
import { useAction } from '../api/queries.js';
import { useDraft } from '../shared/draft.js';
import { Form } from '../shared/form.js';
import { StackPage } from '../shared/stack-page.js';
import { Problem } from '../shared/states.js';
import './stack.css';

const CHANGES = {
  up: { title: 'Deploy', text: 'This makes the resources match the program and the settings.' },
  refresh: { title: 'Refresh', text: 'This records what was changed outside Drystone. It touches no resource.' },
  destroy: { title: 'Destroy', text: 'This deletes all resources of the stack, with their data.' },
} as const;

export const nameOf = ({ project, name }: Stack): StackName => ({ project, stack: name });
export const urlOf = (stack: Stack): string => stackApi(nameOf(stack));

/** Asks for a run, and goes to its screen. */
export function useRequest(
  stack: Stack,
  { inline, onSuccess }: { readonly inline?: boolean; readonly onSuccess?: () => void } = {},
): UseMutationResult<Run, Error, RunRequest> {
  const [, navigate] = useLocation();
  return useAction((request: RunRequest) => api.post<Run>(`${urlOf(stack)}/runs`, { ...request, hold: true }), {
    inline,
    onSuccess(run) {
      onSuccess?.();
      navigate(runAddress(run));
    },
  });
}

export const nextStep = ({ requiresApproval }: Stack): string =>
  `You see the plan first. Nothing changes until ${requiresApproval ? 'it is approved' : 'it is confirmed'}.`;

interface AskProps {
  readonly stack: Stack;
  readonly operation: keyof typeof CHANGES;
  readonly close: () => void;
}

export function Ask({ stack, operation, close }: AskProps): ReactNode {
  const { title, text } = CHANGES[operation];
  const [message, setMessage, discard] = useDraft(`${operation} ${urlOf(stack)}`, '');
  const request = useRequest(stack, { inline: true, onSuccess: discard });
  return (
    <Modal opened onClose={close} title={`${title} ${stack.project} / ${stack.name}`}>
      <Form onSubmit={() => request.mutate({ work: { operation }, message: message.trim() })}>
        <Text>
          {text} {nextStep(stack)}
        </Text>
        <Textarea
          label="Why? (optional)"
          description="It is shown with the plan, and kept in the history."
          maxLength={1000}
          value={message}
          onChange={({ target }) => setMessage(target.value)}
          data-autofocus
        />
        <Problem error={request.error} />
        <Group justify="flex-end">
          <Button variant="default" onClick={close}>
            Go back
          </Button>
          <Button type="submit" color={operation === 'destroy' ? 'red' : undefined} loading={request.isPending}>
            Make the plan
          </Button>
        </Group>
      </Form>
    </Modal>
  );
}

function Actions({ stack }: { readonly stack: Stack }): ReactNode {
  const [asked, ask] = useState<AskProps['operation']>();
  const look = useRequest(stack);
  return (
    <>
      <Button onClick={() => ask('up')}>Deploy</Button>
      <Button
        variant="default"
        loading={look.isPending}
        onClick={() => look.mutate({ work: { operation: 'preview' } })}
      >
        Preview
      </Button>
      <Menu position="bottom-end" withInitialFocusPlaceholder={false}>
        <Menu.Target>
          <Button variant="default" rightSection={<ChevronDown size={16} />}>
            More
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item onClick={() => look.mutate({ work: { operation: 'drift' } })}>Check for drift</Menu.Item>
          <Menu.Item onClick={() => ask('refresh')}>Refresh…</Menu.Item>
          <Menu.Divider />
          <Menu.Item c="red" onClick={() => ask('destroy')}>
            Destroy…
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {asked && <Ask stack={stack} operation={asked} close={() => ask(undefined)} />}
    </>
  );
}

/** A tab of a stack, with the buttons that start a run. */
export function Tab({
  tab,
  view: View,
}: {
  readonly tab?: StackTab;
  readonly view: (props: { readonly stack: Stack }) => ReactNode;
}): ReactNode {
  return (
    <StackPage tab={tab} actions={(stack) => stack.allowed.includes('request') && <Actions stack={stack} />}>
      {(stack) => <View stack={stack} />}
    </StackPage>
  );
}
