/** Asks for a run of exactly the plan that is on the screen. */
import { Button, Text, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { Report } from '../../report/report.js';
import type { Run } from '../../server/runs/schemas.js';
import type { SettingsEdit } from '../../server/settings/settings.js';
import type { Stack } from '../../server/stacks/schemas.js';
import { countOf } from '../../ui/phrases.js';
import { runAddress, stackApi } from '../addresses.js';
import { api } from '../api/client.js';
import { useAction } from '../api/queries.js';
import { dangersOf } from '../plan/dangers.js';
import { confirm } from '../shared/confirm.js';
import { useDraft } from '../shared/draft.js';
import { Form } from '../shared/form.js';
import { Problem } from '../shared/states.js';
import type { Verdict } from './live-panel.js';
import type { Live } from './use-live-plan.js';

interface AskProps {
  readonly stack: Stack;
  readonly live: Live;
  readonly verdict: Verdict;
  readonly edit: Required<SettingsEdit>;
  /** Why nothing can be asked for now, apart from the plan. */
  readonly obstacle: string | undefined;
  readonly onAsked: (run: Run) => void;
}

const losesData = ({ changes, atRisk = [] }: Report): boolean =>
  [...changes, ...atRisk].some(({ dataLoss }) => dataLoss);

export function Ask({ stack, live, verdict, edit, obstacle, onAsked }: AskProps): ReactNode {
  const url = stackApi({ project: stack.project, stack: stack.name });
  const [, navigate] = useLocation();
  const [reason, setReason, discardReason] = useDraft(`reason ${url}`, '');
  const ask = useAction(({ path, body }: { path: string; body: object }) => api.post<Run>(url + path, body), {
    inline: true,
    onSuccess(run) {
      discardReason();
      onAsked(run);
      navigate(runAddress(run));
    },
  });

  const { latest, finished } = live;
  const { report, digest } = (verdict.kind === 'current' && latest?.result) || {};
  const needsApproval = (latest ?? finished)?.needsApproval ?? stack.requiresApproval;
  const isEdited = Object.keys(edit.set).length + edit.remove.length > 0;
  const shown = finished?.result?.report;
  if (!isEdited && (shown?.changes.length ?? 0) + (shown?.outputChanges.length ?? 0) === 0) return null;
  // Where the server cannot make a live plan, a run makes the plan and then waits.
  const isBlind =
    verdict.kind === 'held' && !live.isElsewhere && (latest?.status !== 'stopped' || latest.failure !== undefined);
  const isPossible = obstacle === undefined && (digest !== undefined || (isBlind && isEdited));

  function submit(): void {
    const message = reason.trim();
    if (!isPossible) return;
    if (!report)
      return ask.mutate({ path: '/runs', body: { work: { operation: 'up' }, settings: edit, hold: true, message } });
    const send = (): void =>
      ask.mutate({ path: '/live/run', body: { draft: latest?.draft, digest, version: edit.version, message } });
    if (needsApproval || losesData(report) || (stack.sandbox && !report.real)) return send();
    confirm({
      title: `Deploy to ${stack.name}?`,
      text: [
        `This changes ${countOf(report.changes.length, 'real resource')} now`,
        ...dangersOf(report),
        'Nobody else is asked.',
      ].join('. '),
      action: 'Deploy now',
      danger: dangersOf(report).length > 0,
      onConfirm: send,
    });
  }

  const next = isBlind
    ? 'There is no live plan. A run will make one, and change nothing until it is approved.'
    : needsApproval
      ? 'Nothing changes until someone else approves this plan.'
      : shown && losesData(shown)
        ? 'The next screen asks you to agree to the loss of data.'
        : 'Exactly this plan is carried out.';
  return (
    <Form onSubmit={submit}>
      <div className="live-ask">
        <TextInput
          label={needsApproval ? 'Reason' : 'Reason (optional)'}
          placeholder="Why is this needed?"
          value={reason}
          onChange={({ target }) => setReason(target.value)}
          required={needsApproval}
          withAsterisk={false}
          maxLength={1000}
          autoComplete="off"
        />
        <Button type="submit" disabled={!isPossible} loading={ask.isPending}>
          {isBlind ? 'Ask for a plan' : needsApproval ? 'Ask for approval' : 'Deploy'}
        </Button>
        <Text size="sm" c="dimmed">
          {obstacle ?? (verdict.kind === 'faulty' ? 'This needs a plan without errors.' : next)}
        </Text>
      </div>
      <Problem error={ask.error} />
    </Form>
  );
}
