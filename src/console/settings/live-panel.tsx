/** The plan of what the form holds, or an earlier one that says it is out of date. */
import { Alert, Anchor, Badge, Button, Group, Text } from '@mantine/core';
import { Check, CircleAlert, LoaderCircle, Pause, RefreshCw } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Report, ReportedDiagnostic } from '../../report/report.js';
import { dangersOf } from '../plan/dangers.js';
import { Diagnostics } from '../plan/diagnostics.js';
import { PlanView } from '../plan/plan-view.js';
import { Section } from '../shared/page.js';
import { RelativeTime } from '../shared/time.js';
import { hintOf, sentence } from '../shared/words.js';
import type { Live } from './use-live-plan.js';

export interface Verdict {
  /** `busy` ends by itself, `held` waits for something else, and `faulty` for a correction. */
  readonly kind: 'current' | 'busy' | 'held' | 'faulty';
  readonly label: string;
  readonly text?: string | undefined;
}

const LOOKS = {
  current: { color: 'green', icon: Check },
  busy: { color: 'blue', icon: LoaderCircle },
  held: { color: 'yellow', icon: Pause },
  faulty: { color: 'red', icon: CircleAlert },
} as const;

/** The setting that a diagnostic of the plan is about, and its words for the field. */
export function atField({ severity, code, message }: ReportedDiagnostic): [string, string] | undefined {
  const [, name, rest = ''] = /^config "([^"]+)"(?: \(from [^)]*\))?(.*)$/s.exec(message) ?? [];
  if (name === undefined || severity !== 'error') return undefined;
  return [name, code === 'missing-config' ? 'This needs a value.' : sentence(`it${rest}`)];
}

export function verdictOf({ latest, isCurrent, isElsewhere, error }: Live, hasFaults: boolean): Verdict {
  if (error) return { kind: 'held', label: 'Not up to date', text: [sentence(error.message), hintOf(error)].join(' ') };
  if (isElsewhere)
    return { kind: 'held', label: 'Not up to date', text: 'You have these settings open in another window.' };
  if (latest?.status === 'stopped')
    return { kind: 'held', label: 'Stopped', text: latest.reason ?? 'The plan could not be made.' };
  if (hasFaults)
    return { kind: 'faulty', label: 'Needs a correction', text: 'Correct the marked settings to see the plan.' };
  if (latest?.status === 'waiting') return { kind: 'held', label: 'Waiting', text: latest.reason };
  if (!isCurrent) return { kind: 'busy', label: latest?.status === 'planning' ? 'Updating…' : 'Starting…' };
  return latest?.result?.report
    ? { kind: 'current', label: 'Up to date' }
    : { kind: 'faulty', label: 'Cannot be deployed' };
}

/** On a phone the plan is below the form, so this stays in view. */
export function LiveSummary({ live, verdict }: { readonly live: Live; readonly verdict: Verdict }): ReactNode {
  const report = verdict.kind === 'current' ? live.latest?.result?.report : undefined;
  const count = report?.changes.length;
  const [danger] = report ? dangersOf(report) : [];
  const changes = count === 1 ? '1 resource changes' : count ? `${count} resources change` : 'No resource changes';
  return (
    <div className="live-summary">
      <Text span inherit fw={600} c={verdict.kind === 'faulty' || danger ? 'red' : undefined}>
        {report ? (danger ?? changes) : verdict.label}
      </Text>
      <Anchor href="#plan" inherit>
        See the plan
      </Anchor>
    </div>
  );
}

export function LivePanel({
  live,
  verdict,
  children,
}: {
  readonly live: Live;
  readonly verdict: Verdict;
  readonly children: ReactNode;
}): ReactNode {
  const { latest, finished, again } = live;
  const { kind, label, text } = verdict;
  // While a value is half typed, the last good plan stays, so that the screen is calm.
  const [report, setReport] = useState<Report>();
  if (finished?.result?.report && finished.result.report !== report) setReport(finished.result.report);
  const errors =
    latest?.failure ?? (finished?.result?.report ? [] : finished?.result?.diagnostics.filter((one) => !atField(one)));
  const showsErrors = errors !== undefined && errors.length > 0 && !(kind === 'faulty' && text);
  const { color, icon: Icon } = LOOKS[kind];
  const isStale = kind !== 'current' && (!showsErrors || (kind !== 'faulty' && !latest?.failure));
  const badge = (
    <Badge
      role="status"
      color={color}
      leftSection={<Icon size={13} className={kind === 'busy' ? 'spinning' : undefined} />}
    >
      {label}
    </Badge>
  );
  return (
    <div id="plan" className="live-column">
      <Section title="What would change" actions={badge}>
        {text && (
          <Alert color={color} p="sm">
            <Group justify="space-between" gap="xs">
              <Text size="sm" flex="1 1 200px">
                {text} {isStale && report && 'The plan below is out of date.'}
              </Text>
              {kind === 'held' && latest?.status !== 'waiting' && (
                <Button size="xs" variant="default" onClick={() => again(false)}>
                  Plan again
                </Button>
              )}
            </Group>
          </Alert>
        )}
        {(showsErrors || report) && (
          <div
            className="live-plan"
            role="group"
            aria-label={isStale ? 'An earlier plan, which is out of date' : 'The plan'}
            tabIndex={0}
            data-stale={isStale || undefined}
          >
            {showsErrors ? <Diagnostics diagnostics={errors} /> : report && <PlanView report={report} />}
          </div>
        )}
        {!report && !showsErrors && kind === 'busy' && (
          <Text c="dimmed" size="sm" py="lg" ta="center">
            Reading the program and the resources. After that, the plan follows what you type.
          </Text>
        )}
        {latest && latest.status !== 'stopped' && (
          <Group gap="xs" justify="space-between">
            <Text size="xs" c="dimmed">
              Resources were read <RelativeTime time={latest.started} />.
            </Text>
            <Button
              variant="subtle"
              color="gray"
              c="dimmed"
              size="compact-xs"
              mih={24}
              leftSection={<RefreshCw size={12} />}
              onClick={() => again(true)}
            >
              Read them again
            </Button>
          </Group>
        )}
        {children}
      </Section>
    </div>
  );
}
