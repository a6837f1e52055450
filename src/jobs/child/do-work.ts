/** Does one phase of a run, through the API. */
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { listWords } from '../../core/spelling.js';
import {
  DrystoneError,
  openStack,
  type Report,
  type ReportedDiagnostic,
  type Stack,
  type StackOptions,
} from '../../index.js';
import type { JobInput } from '../messages.js';
import type { JobResult, Work } from '../protocol.js';
import { outlineOf } from './outline.js';
import { applyStateWork, planStateWork } from './state-work.js';
import { previewUntrusted } from './untrusted-preview.js';

type Job = JobInput['job'];
type Deploying = Extract<Work, { operation: 'preview' | 'up' | 'destroy' }>;

/** Beside the program's folder, so that no pattern of the program finds it. */
const PLAN_FILE = resolve('plan');

function lostFiles({ changes }: Report): ReportedDiagnostic[] {
  const files = changes.filter(({ type, action }) => type === 'local:File' && action !== 'delete');
  if (files.length === 0) return [];
  const message = `the file of ${listWords(files.map(({ address }) => address))} is written on the runner, and is not kept after the run`;
  const hint = 'Later runs will plan to write it again. To keep its content, use an output or an object in a bucket.';
  return [{ severity: 'warning', code: 'cannot-write', message, hint }];
}

export function resultOf(status: 'planned' | 'done', found: Report): JobResult {
  const diagnostics = [...found.diagnostics, ...lostFiles(found)];
  return { status, report: { ...found, diagnostics }, diagnostics };
}

async function plan(stack: Stack, work: Deploying, signal: AbortSignal): Promise<JobResult> {
  const { operation, targets, exclude, replace } = work;
  const saveTo = operation === 'preview' ? undefined : PLAN_FILE;
  const report = await stack.preview({ targets, exclude, replace, destroy: operation === 'destroy', saveTo, signal });
  return { ...resultOf('planned', report), plan: saveTo && readFileSync(saveTo, 'utf8') };
}

async function apply(
  stack: Stack,
  job: Job,
  { operation, keepGoing }: Deploying,
  signal: AbortSignal,
): Promise<Report> {
  writeFileSync(PLAN_FILE, job.plan ?? '');
  const options = { plan: PLAN_FILE, keepGoing, message: job.message, signal };
  return operation === 'destroy' ? stack.destroy(options) : stack.up({ ...options, allowDataLoss: job.allowDataLoss });
}

async function onStack(stack: Stack, job: Job, options: StackOptions, signal: AbortSignal): Promise<JobResult> {
  const { work, message } = job;
  const applies = job.phase === 'apply';
  switch (work.operation) {
    case 'preview':
    case 'up':
    case 'destroy':
      if (applies) return resultOf('done', await apply(stack, job, work, signal));
      return job.trusted ? plan(stack, work, signal) : previewUntrusted(stack, work, options, signal);
    case 'drift':
    case 'refresh': {
      if (applies) {
        const drift = JSON.parse(job.plan ?? '') as Report['drift'];
        return resultOf('done', await stack.refresh({ drift, message, signal }));
      }
      const report = await stack.drift({ signal });
      return { ...resultOf('planned', report), plan: JSON.stringify(report.drift) };
    }
    case 'rotate-key':
    case 'edit-state':
    case 'migrate':
      return applies ? applyStateWork(stack, work) : planStateWork(stack, work, options);
  }
}

export async function doWork(job: Job, options: StackOptions, signal: AbortSignal): Promise<JobResult> {
  const stack = await openStack(options);
  const outline = job.phase === 'plan' && job.trusted ? await outlineOf(options) : undefined;
  try {
    return { ...(await onStack(stack, job, options, signal)), outline };
  } catch (thrown) {
    if (!(thrown instanceof DrystoneError) || signal.aborted) throw thrown;
    // A plan that lacks a setting fails, and the form for that setting needs the outline.
    return { status: 'failed', report: thrown.report, diagnostics: thrown.diagnostics, outline };
  } finally {
    await stack.close();
  }
}
