/** The rows of a plan. They are plain elements, because there may be thousands. */
import { memo, type ReactNode } from 'react';
import type { Change, Drift } from '../../report/report.js';
import { escapeLine } from '../../ui/escape.js';
import { ACTIONS, countOf } from '../../ui/phrases.js';
import { alarmsOf, notesOf } from '../../ui/plan-words.js';
import type { Tone } from '../../ui/style.js';
import { isDangerous } from './dangers.js';
import { Few } from './few.js';
import { Fold, Properties } from './properties.js';

/** A long list is drawn in blocks of this many rows, and the browser lays out only those that are in view. */
const BLOCK = 100;
const OUTCOMES = { done: 'done', failed: 'FAILED', skipped: 'not done' } as const;

interface RowHeadProps {
  readonly label: string;
  readonly tone: Tone;
  readonly address: string;
  readonly type: string;
  readonly alarm?: string | undefined;
  readonly status?: Change['status'];
}

export function RowHead({ label, tone, address, type, alarm, status }: RowHeadProps): ReactNode {
  return (
    <span className="change-head">
      <span className="change-action" data-tone={tone}>
        {label}
      </span>{' '}
      <strong>{escapeLine(address)}</strong> <span className="change-type">{escapeLine(type)}</span>{' '}
      {alarm && <span className="change-alarm">{alarm}</span>}{' '}
      {status && <span data-tone={status === 'done' ? 'good' : 'danger'}>{OUTCOMES[status]}</span>}
    </span>
  );
}

const ChangeRow = memo(function ChangeRow({ change }: { readonly change: Change }): ReactNode {
  const { action, address, type, diff, status } = change;
  const { sign, tone } = ACTIONS[action];
  const head = <RowHead label={`${sign} ${action}`} alarm={alarmsOf(change)} {...{ tone, address, type, status }} />;
  const fresh = action === 'create';
  function properties(): ReactNode {
    const defaults = diff.filter((one) => one.default);
    return (
      <>
        <Properties diff={diff.filter((one) => !one.default)} fresh={fresh} />
        {defaults.length > 0 && (
          <Fold label={countOf(defaults.length, 'default')}>{() => <Properties diff={defaults} fresh={fresh} />}</Fold>
        )}
      </>
    );
  }
  const isFolded = fresh && diff.length > 0 && !isDangerous(change);
  return (
    <li data-dangerous={isDangerous(change) || undefined}>
      {isFolded ? <Fold label={head}>{properties}</Fold> : head}
      {!isFolded && properties()}
      {notesOf(change).map((note, index) => (
        <p key={index}>{note}</p>
      ))}
    </li>
  );
});

export function Changes({
  label,
  changes,
}: {
  readonly label: string;
  readonly changes: readonly Change[];
}): ReactNode {
  if (changes.length === 0) return null;
  // An address has two rows while an older object of it waits for its delete.
  const seen = new Map<string, number>();
  function keyOf({ address }: Change): string {
    seen.set(address, (seen.get(address) ?? 0) + 1);
    return `${seen.get(address)} ${address}`;
  }
  const blocks = Array.from({ length: Math.ceil(changes.length / BLOCK) }, (_, index) =>
    changes.slice(index * BLOCK, (index + 1) * BLOCK),
  );
  return (
    <div>
      {blocks.map((block, index) => (
        <ul key={index} className="changes" aria-label={label} data-further={index > 0 || undefined}>
          {block.map((change) => (
            <ChangeRow key={keyOf(change)} change={change} />
          ))}
        </ul>
      ))}
    </div>
  );
}

export function DriftList({ drift }: { readonly drift: readonly Drift[] }): ReactNode {
  return (
    <Few items={drift}>
      {(shown) => (
        <ul className="changes" aria-label="Changed outside Drystone">
          {shown.map(({ kind, address, type, diff }, index) => (
            <li key={index}>
              <RowHead label={`! ${kind}`} tone="caution" address={address} type={type} />
              <Properties diff={diff} />
            </li>
          ))}
        </ul>
      )}
    </Few>
  );
}
