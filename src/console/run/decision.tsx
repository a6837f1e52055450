import { Alert, Button, Checkbox, Group, Stack, Text, Textarea } from '@mantine/core';
import { CalendarClock, TriangleAlert } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Run } from '../../server/runs/schemas.js';
import type { Stack as StackInfo } from '../../server/stacks/schemas.js';
import { escapeLine } from '../../ui/escape.js';
import { countOf } from '../../ui/phrases.js';
import { summaryLines } from '../../ui/plan-words.js';
import { runAddress } from '../addresses.js';
import { api } from '../api/client.js';
import { useAction } from '../api/queries.js';
import { useMe } from '../api/session.js';
import { dangersOf } from '../plan/dangers.js';
import { confirm } from '../shared/confirm.js';
import { useDraft } from '../shared/draft.js';
import { returnToHeading, Section } from '../shared/page.js';
import { Problem } from '../shared/states.js';
import { exactTime } from '../shared/time.js';

/** The plan above names them all. */
const NAMED_LOSSES = 20;

/** It approves the digest of the plan that is on the screen, and consents to the losses that this plan names. */
export function Decision({ run, stack }: { readonly run: Run; readonly stack: StackInfo }): ReactNode {
  const { digest, dataLoss, allowed, operation } = run;
  const url = `/api${runAddress(run)}`;
  const report = run.plan?.report;
  const [comment, setComment, discard] = useDraft(`decision ${url}`, '');
  const [consents, setConsents] = useState(false);
  const [override, setOverride] = useState(false);
  const decide = useAction(
    (verb: 'approve' | 'decline') =>
      api.post<Run>(`${url}/${verb}`, {
        comment: comment.trim(),
        ...(verb === 'approve' && { digest, override, allowDataLoss: consents && dataLoss }),
      }),
    {
      inline: true,
      onSuccess() {
        discard();
        returnToHeading();
      },
    },
  );
  const isOwn = useMe().name === run.requester;
  const needsOverride = allowed.includes('override');
  const isReal = !stack.sandbox || report?.real;
  const dangers = report ? dangersOf(report) : [];
  const losesData = dataLoss.length > 0;
  const isReady = (consents || !losesData) && (override || !needsOverride);
  const action = operation === 'destroy' ? 'destroy' : 'apply';
  const label = isOwn && !needsOverride ? `Confirm and ${action}` : `Approve and ${action}`;
  const summary =
    operation === 'refresh'
      ? 'It records what was changed outside Drystone. No resource is touched.'
      : report && summaryLines(report).join().trim();

  function approve(): void {
    if (operation !== 'destroy' && !(losesData && isReal)) return decide.mutate('approve');
    confirm({
      title: `${operation === 'destroy' ? 'Destroy' : 'Delete data in'} ${run.project} / ${run.stack}?`,
      text: [...dangers, 'This cannot be undone.'].join('. '),
      action: label,
      typed: run.stack,
      onConfirm: () => decide.mutate('approve'),
    });
  }

  return (
    <div id="decision">
      <Section
        title="Your decision"
        description={
          isReal
            ? `This is for ${run.stack}, and reaches real infrastructure.`
            : `This is for the sandbox ${run.stack}.`
        }
      >
        <div>
          {dangers.length > 0 && (
            <Text fw={650} c="red">
              {dangers.join('. ')}.
            </Text>
          )}
          <Text>{summary}</Text>
        </div>
        {losesData && (
          <Alert role="group" color="red" p="sm" icon={<TriangleAlert />} title="Data is lost for good">
            <Stack gap="sm">
              <Text size="sm" className="written" fw={600}>
                {dataLoss.slice(0, NAMED_LOSSES).map(escapeLine).join(', ')}
                {dataLoss.length > NAMED_LOSSES && `, and ${dataLoss.length - NAMED_LOSSES} more that the plan marks`}
              </Text>
              <Checkbox
                color="red"
                size="md"
                label={`I agree to lose the data in ${countOf(dataLoss.length, 'resource')}`}
                checked={consents}
                onChange={({ target }) => setConsents(target.checked)}
              />
            </Stack>
          </Alert>
        )}
        {run.approvesEnd && (
          <Alert role="note" color="yellow" p="sm" icon={<CalendarClock />} title="You also approve its end date">
            On {exactTime(run.approvesEnd)} the stack is destroyed, with all its data. Nobody is asked again.
          </Alert>
        )}
        {needsOverride && (
          <Checkbox
            size="md"
            label="Approve without a second person"
            description="Nobody else can approve changes to this stack, so as its administrator you may. The audit log records it."
            checked={override}
            onChange={({ target }) => setOverride(target.checked)}
          />
        )}
        <Textarea
          label="Note with your decision (optional)"
          rows={2}
          maxLength={10_000}
          value={comment}
          onChange={({ target }) => setComment(target.value)}
        />
        <Problem error={decide.error} />
        <Group className="decision-buttons">
          <Button
            size="md"
            color={dangers.length > 0 ? 'red' : undefined}
            disabled={!isReady}
            loading={decide.isPending && decide.variables === 'approve'}
            onClick={approve}
          >
            {label}
          </Button>
          {allowed.includes('decline') && (
            <Button size="md" variant="default" disabled={decide.isPending} onClick={() => decide.mutate('decline')}>
              Decline
            </Button>
          )}
        </Group>
        {!isReady && (
          <Text size="sm" c="dimmed">
            To go ahead, first tick {losesData && needsOverride ? 'both boxes' : 'the box'} above.
          </Text>
        )}
      </Section>
    </div>
  );
}
