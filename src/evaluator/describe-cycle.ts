import { error, type Diagnostic } from '../core/diagnostic.js';
import type { SourceSpan } from '../core/source.js';
import type { Link } from './task-queue.js';

const MAX_NAMED = 12;

function isBefore(a: SourceSpan, b: SourceSpan): boolean {
  return a.file.path === b.file.path ? a.start < b.start : a.file.path < b.file.path;
}

/** Starts at the earliest line, so that one cycle always reads the same. Every further line is a related place. */
export function describeCycle(links: readonly Link[]): Diagnostic {
  const placed = links.flatMap(({ label, use }) => {
    const span = use?.span();
    return span ? [{ label, span }] : [];
  });
  const first = placed.reduce((best, { span }, at) => (isBefore(span, placed[best]?.span ?? span) ? at : best), 0);
  const steps = [...placed.slice(first), ...placed.slice(0, first)];
  const [start = links[0]?.label, ...others] = steps.map(({ label }) => label);
  const shown =
    others.length > MAX_NAMED ? [...others.slice(0, MAX_NAMED), `${others.length - MAX_NAMED} more`] : others;
  const message =
    others.length === 0
      ? `${start} needs its own value`
      : `these need each other in a circle: ${[start, ...shown, start].join(' -> ')}`;
  return error('dependency-cycle', message, {
    hint:
      others.length === 0
        ? 'Put the value in a variable, and use that variable in both places.'
        : 'Break the cycle: replace one of these references with a value that does not depend on the others.',
    span: steps[0]?.span,
    related: steps
      .slice(1)
      .map(({ label, span }, at) => ({ message: `${label} needs ${others[at + 1] ?? start}`, span })),
  });
}
