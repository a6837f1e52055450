/** The preview of a program that gets neither the stack's key nor its credentials. */
import { isError } from '../../core/diagnostic.js';
import { findBackend } from '../../deploy/storage/find-backend.js';
import { dependencyGraph } from '../../features/editor/dependency-graph.js';
import {
  DrystoneError,
  type PreviewOptions,
  type ReportedDiagnostic,
  type Stack,
  type StackOptions,
} from '../../index.js';
import { isAboutKey } from '../../project/load-stack.js';
import { SEALED } from '../../state/index.js';
import type { JobResult } from '../protocol.js';
import { inWorkspace } from './in-workspace.js';

function limited(leftOut: string): ReportedDiagnostic {
  const message = `this source gets neither the stack's key nor its credentials, so ${leftOut}`;
  const hint =
    "For the whole plan, merge it into the stack's branch, or have a deployer run: drystone preview --remote";
  return { severity: 'warning', code: 'untrusted-preview', message, hint };
}

/** Checks the program as `validate` does, and compares its addresses with those in the state. */
async function compareAddresses(options: StackOptions, cause: string): Promise<JobResult> {
  const graph = await dependencyGraph(options);
  const { objects } = await inWorkspace(options, (workspace) => findBackend(workspace).read(SEALED));
  const wanted = graph.nodes.filter(({ kind }) => kind === 'resource');
  const lacking = (some: readonly { address: string; type: string }[], others: typeof some): string[] => {
    const known = new Set(others.map(({ address }) => address));
    return some.filter(({ address }) => !known.has(address)).map(({ address, type }) => `${address} (${type})`);
  };
  const summary = [
    `The program is valid, but no plan could be made: ${cause}.`,
    ...lacking(wanted, objects).map((one) => `In the program, and not deployed: ${one}`),
    ...lacking(objects, wanted).map((one) => `Deployed, and not found in the program: ${one}`),
  ];
  const warning = limited('updates, replacements, loss of data and policies were not checked');
  return { status: 'planned', summary, diagnostics: [...graph.diagnostics, warning] };
}

export async function previewUntrusted(
  stack: Stack,
  { targets, exclude, replace }: PreviewOptions,
  options: StackOptions,
  signal: AbortSignal,
): Promise<JobResult> {
  try {
    const report = await stack.preview({ targets, exclude, replace, refresh: false, signal });
    const diagnostics = [...report.diagnostics, limited('the real resources were not read')];
    return { status: 'planned', report: { ...report, diagnostics }, diagnostics };
  } catch (thrown) {
    if (!(thrown instanceof DrystoneError) || signal.aborted) throw thrown;
    // A provider that cannot sign in or connect has many ways of saying so.
    const isLack = ({ code, message }: ReportedDiagnostic): boolean =>
      isAboutKey({ code, message }) || code === 'provider-error';
    const cause = thrown.diagnostics.filter(isError).find(isLack);
    if (!cause) throw thrown;
    return compareAddresses(options, cause.message);
  }
}
