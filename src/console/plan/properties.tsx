import { useState, type ReactNode } from 'react';
import { entriesOf, type JsonObject } from '../../core/value.js';
import type { PropertyChange } from '../../report/report.js';
import { escapeLine } from '../../ui/escape.js';
import { formatReason } from '../../ui/phrases.js';
import { showValue, type Line } from '../../ui/show-value.js';
import './plan.css';

/** Lines of YAML or of a diff. They wrap, so that the end of a long one cannot be missed. */
export function Lines({ lines }: { readonly lines: readonly Line[] }): ReactNode {
  return (
    <pre className="lines">
      {lines.map(({ text, tone }, index) => (
        <span key={index} data-tone={tone}>
          {`${text}\n`}
        </span>
      ))}
    </pre>
  );
}

/** Its content is drawn only while it is open. */
export function Fold({
  label,
  startsOpen = false,
  children,
}: {
  readonly label: ReactNode;
  readonly startsOpen?: boolean;
  readonly children: () => ReactNode;
}): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details className="fold" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{label}</summary>
      {isOpen && children()}
    </details>
  );
}

interface PropertiesProps {
  readonly diff: readonly PropertyChange[];
  /** Only the new values are shown. */
  readonly fresh?: boolean;
}

export function Properties({ diff, fresh = false }: PropertiesProps): ReactNode {
  if (diff.length === 0) return null;
  return (
    <dl className="properties">
      {diff.map((change, index) => {
        const { beside, below, inner } = showValue(change, fresh, '→');
        return (
          <div key={index}>
            <dt>{escapeLine(change.path)}</dt>
            <dd>
              {beside && <div>{beside}</div>}
              {below.length > 0 && <Lines lines={below} />}
              {inner && <Properties diff={inner} />}
              {change.replaces !== undefined && <p data-tone="danger">{formatReason(change.replaces, change)}</p>}
              {change.drift && <p data-tone="faint">undoes a change made outside Drystone</p>}
              {change.left && <p data-tone="faint">a deployment leaves this as it is</p>}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}

export function Values({ values }: { readonly values: JsonObject }): ReactNode {
  return <Properties diff={entriesOf(values).map(([path, after]) => ({ path, after }))} fresh />;
}
