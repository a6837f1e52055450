/** A report, in the terminal's words. */
import { Stack, Text, TextInput, Title } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { Search, TriangleAlert } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { Change, Report } from '../../report/report.js';
import { countOf, formatSummary, rehearsalNotes } from '../../ui/phrases.js';
import { heldBackReason, summaryLines } from '../../ui/plan-words.js';
import { Changes, DriftList, RowHead } from './changes.js';
import { dangersOf, isApplied, isDangerous } from './dangers.js';
import { Diagnostics } from './diagnostics.js';
import { Few } from './few.js';
import { Properties } from './properties.js';

/** With more changes than this, there is a filter. */
const MANY = 20;

function Part({ title, children }: { readonly title: string | undefined; readonly children: ReactNode }): ReactNode {
  return (
    <Stack gap={6}>
      {title && <Title order={3}>{title}</Title>}
      {children}
    </Stack>
  );
}

function summaryOf(report: Report): string {
  const { operation, status, drift, changes } = report;
  if (operation === 'drift' || operation === 'refresh') {
    if (drift.length > 0) return `${countOf(drift.length, 'resource')} changed outside Drystone`;
    return status === 'done' || status === 'planned' ? 'Nothing has changed outside Drystone.' : '';
  }
  if (!isApplied(report)) return summaryLines(report).join().trim();
  const left = changes.filter((change) => change.status !== 'done').length;
  return [formatSummary(report, 'done'), left > 0 && `${left} not done`].filter(Boolean).join(', ');
}

/** It stays in view while the plan scrolls, `--plan-top` below the top of what scrolls. */
function SummaryBar({ report }: { readonly report: Report }): ReactNode {
  const [summary, dangers] = [summaryOf(report), dangersOf(report)];
  if (!summary && dangers.length === 0) return null;
  return (
    <div className="plan-bar" data-dangerous={dangers.length > 0 || undefined}>
      {dangers.length > 0 && <TriangleAlert size={20} />}
      <div>
        {dangers.length > 0 && <strong>{dangers.join('. ')}.</strong>}
        <div>{summary}</div>
      </div>
    </div>
  );
}

function OtherChanges({ changes }: { readonly changes: readonly Change[] }): ReactNode {
  const [filter, setFilter] = useInputState('');
  const words = changes.length > MANY ? filter.trim().toLowerCase() : '';
  const found = changes.filter(({ action, address, type }) =>
    `${action} ${address} ${type}`.toLowerCase().includes(words),
  );
  return (
    <>
      {changes.length > MANY && (
        <TextInput
          aria-label="Filter these changes"
          placeholder="Filter by name, type or action"
          leftSection={<Search size={16} />}
          value={filter}
          onChange={setFilter}
        />
      )}
      {found.length === 0 && <Text c="dimmed">None of these changes matches the filter.</Text>}
      <Few items={found}>{(shown) => <Changes label="Changes" changes={shown} />}</Few>
    </>
  );
}

const lossFirst = (a: Change, b: Change): number => Number(b.dataLoss ?? false) - Number(a.dataLoss ?? false);
/** What failed, then what was not done, then changes to existing resources, then new ones. */
const rankOf = ({ status, action }: Change): number =>
  status === 'failed' ? 0 : status === 'skipped' ? 1 : action === 'create' ? 3 : 2;

/** What replaces, deletes or loses data comes first and in full. Of the other changes, more are drawn on request. */
export const PlanView = memo(function PlanView({ report }: { readonly report: Report }): ReactNode {
  const { changes, drift, atRisk = [], heldBack = [], outputChanges, diagnostics } = report;
  const dangerous = changes.filter(isDangerous).sort(lossFirst);
  const others = changes.filter((change) => !isDangerous(change)).sort((a, b) => rankOf(a) - rankOf(b));
  const areOutputsNew = outputChanges.every(({ before }) => before === undefined);
  const notes = rehearsalNotes(report);
  return (
    <Stack className="plan">
      <SummaryBar report={report} />
      <Diagnostics diagnostics={diagnostics.filter(({ severity }) => severity === 'error')} />
      <Changes label="Changes that need care" changes={dangerous} />
      {atRisk.length > 0 && (
        <Part title="May be deleted along with something else">
          <ul className="changes">
            {atRisk.map(({ address, parent, dataLoss }, index) => (
              <li key={index} data-dangerous>
                <RowHead
                  label="?"
                  tone="danger"
                  address={address}
                  type={`with ${parent}`}
                  alarm={dataLoss && 'HOLDS DATA'}
                />
              </li>
            ))}
          </ul>
        </Part>
      )}
      {others.length > 0 && (
        <Part title={dangerous.length + atRisk.length > 0 ? 'Other changes' : undefined}>
          <OtherChanges changes={others} />
        </Part>
      )}
      {drift.length > 0 && (
        <Part title={changes.length > 0 ? 'Changed outside Drystone' : undefined}>
          <DriftList drift={drift} />
        </Part>
      )}
      {heldBack.length > 0 && (
        <Part title="Held back">
          <Few items={heldBack}>
            {(shown) => (
              <ul className="changes">
                {shown.map((one, index) => (
                  <li key={index}>
                    <RowHead label={one.action} tone="faint" address={one.address} type={heldBackReason(one)} />
                  </li>
                ))}
              </ul>
            )}
          </Few>
        </Part>
      )}
      {outputChanges.length > 0 && (
        <Part title={areOutputsNew ? 'New outputs' : 'Changes to outputs'}>
          <Few items={outputChanges}>{(shown) => <Properties diff={shown} fresh={areOutputsNew} />}</Few>
        </Part>
      )}
      <Diagnostics diagnostics={diagnostics.filter(({ severity }) => severity === 'warning')} />
      {notes.length > 0 && (
        <Text size="sm" c="dimmed">
          {notes.join(' ')}
        </Text>
      )}
    </Stack>
  );
});
