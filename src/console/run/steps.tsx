import { Progress as Bar, Stack, Text } from '@mantine/core';
import { Check, CircleHelp, LoaderCircle, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { escapeLine } from '../../ui/escape.js';
import { countOf, formatDuration, STEP_VERBS, stepSubject } from '../../ui/phrases.js';
import { Diagnostics } from '../plan/diagnostics.js';
import { Few } from '../plan/few.js';
import { Section } from '../shared/page.js';
import type { Progress, Step } from './use-progress.js';

const ORDER: Readonly<Record<Step['type'], number>> = {
  'step-failed': 0,
  'step-started': 1,
  'step-progress': 1,
  'step-finished': 2,
};

function StepRow({ step, hasEnded }: { readonly step: Step; readonly hasEnded: boolean }): ReactNode {
  const { running, done } = STEP_VERBS[step.action];
  const subject = stepSubject(step);
  if (step.type === 'step-finished') {
    return (
      <li>
        <Check size={16} data-tone="good" /> {done} {subject} in {formatDuration(step.milliseconds)}
      </li>
    );
  }
  if (step.type === 'step-failed') {
    return (
      <li data-tone="danger">
        <X size={16} /> could not {step.action} {subject}
      </li>
    );
  }
  return hasEnded ? (
    <li>
      <CircleHelp size={16} data-tone="caution" /> was {running} {subject}; the next run finds out what became of it
    </li>
  ) : (
    <li>
      <LoaderCircle size={16} className="spinning" /> {running} {subject}
      {step.type === 'step-progress' && `: ${escapeLine(step.message)}`}
    </li>
  );
}

/** Failed steps come first, then those that are running, then the finished ones from the newest. */
export function Steps({ progress, hasEnded }: { readonly progress: Progress; readonly hasEnded: boolean }): ReactNode {
  const { total } = progress;
  if (!total) return null;
  const steps = [...progress.steps.values()].reverse().sort((a, b) => ORDER[a.type] - ORDER[b.type]);
  const finished = steps.filter(({ type }) => type === 'step-finished').length;
  return (
    <Section title="Progress">
      <Stack gap={6}>
        <Bar value={(100 * finished) / total} aria-label="Steps done" />
        <Text size="sm" c="dimmed">
          {finished} of {countOf(total, 'step')} done
        </Text>
      </Stack>
      <Diagnostics diagnostics={steps.flatMap((step) => (step.type === 'step-failed' ? step.diagnostics : []))} />
      <Few items={steps} first={12}>
        {(shown) => (
          <ul className="steps">
            {shown.map((step) => (
              <StepRow key={step.step} step={step} hasEnded={hasEnded} />
            ))}
          </ul>
        )}
      </Few>
    </Section>
  );
}
