import type { ReactNode } from 'react';
import type { Report, ReportedDiagnostic } from '../../report/report.js';

export const PlanView = ({ report }: { readonly report: Report }): ReactNode => (
  <ul>
    {report.changes.map((change) => (
      <li key={change.address}>
        {change.action} {change.address}{' '}
        {change.diff.map((one) => `${one.path} ${JSON.stringify(one.after)}`).join(' ')}
      </li>
    ))}
  </ul>
);
export const Diagnostics = ({ diagnostics }: { readonly diagnostics: readonly ReportedDiagnostic[] }): ReactNode =>
  diagnostics.map((one) => <p key={one.message}>{one.message}</p>);
