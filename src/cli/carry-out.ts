import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import type { DrystoneError } from '../index.js';
import { CommandError, interruptedError } from './command-error.js';
import type { Api } from './context.js';
import { withDownloadBar } from './download-bar.js';
import { checkFlags, lockTimeoutOf, type Flags } from './flags.js';
import { eventPrinter, jsonPrinter } from './json-printers.js';
import {
  bugDiagnostic,
  cutShortDiagnostic,
  exitStatus,
  strayDiagnostic,
  valueOutcome,
  type Outcome,
} from './outcome.js';
import type { Invocation } from './parse-arguments.js';
import { plainPrinter } from './plain-printer.js';
import { onlyUnseen, type Printer } from './printer.js';
import type { Terminal } from './terminal.js';

function printerFor(terminal: Terminal, invocation: Invocation): Printer {
  const { flags } = invocation;
  // Whoever reads `watch` reads it by the line, also when it fails.
  if (flags.json) return jsonPrinter(terminal, 'spec' in invocation && invocation.spec.usage === 'watch' ? 0 : 2);
  return flags.events ? eventPrinter(terminal) : plainPrinter(terminal, flags);
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function failureOf({ diagnostics, report }: DrystoneError): Outcome {
  return { kind: 'failure', diagnostics: onlyUnseen()([...(report?.diagnostics ?? []), ...diagnostics]), report };
}

async function perform(
  invocation: Invocation,
  terminal: Terminal,
  printer: Printer,
  loadApi: () => Promise<Api>,
): Promise<Outcome> {
  if (invocation.kind === 'mistake') throw invocation.error;
  if (invocation.kind === 'help') return valueOutcome({ help: invocation.text }, invocation.text);
  if (invocation.kind === 'version') {
    const { version } = createRequire(import.meta.url)('drystone/package.json') as { version: string };
    return valueOutcome({ version }, `${version}\n`);
  }

  const { spec, args } = invocation;
  // Events never hold secrets, and that goes for those made here from a result.
  const flags = invocation.flags.events ? { ...invocation.flags, showSecrets: false } : invocation.flags;
  checkFlags(flags);
  // The search for a project goes upwards, so a misspelt folder could otherwise end at some other project.
  if (flags.cwd !== undefined && !spec.makesFolder && !isFolder(flags.cwd)) {
    throw new CommandError(
      'usage',
      `there is no folder ${JSON.stringify(flags.cwd)}`,
      'Check what follows --cwd or -C.',
    );
  }

  const [api, handler] = await Promise.all([loadApi(), spec.load()]);
  if (terminal.signal.aborted) throw interruptedError();
  const project = {
    dir: resolve(flags.cwd ?? '.'),
    env: terminal.env,
    lockTimeout: lockTimeoutOf(flags),
    host: withDownloadBar({ tell: printer.tell.bind(printer) }, terminal),
  };
  try {
    return await handler({ api, terminal, args, flags, project });
  } catch (thrown) {
    if (thrown instanceof api.DrystoneError) return failureOf(thrown);
    throw thrown;
  }
}

/** A stray error makes a failure of any outcome, and is the real cause of the interruption that it led to. */
function withStrays(outcome: Outcome, strays: readonly unknown[], { showSecrets, events }: Flags): Outcome {
  if (strays.length === 0) return outcome;
  const report = outcome.kind === 'value' ? undefined : outcome.report;
  const earlier = outcome.kind === 'failure' ? outcome.diagnostics : (report?.diagnostics ?? []);
  const diagnostics = onlyUnseen()([
    ...earlier.filter(({ code }) => code !== 'interrupted'),
    ...strays.map((thrown) => strayDiagnostic(thrown, showSecrets === true && !events)),
  ]);
  return {
    kind: 'failure',
    diagnostics,
    report: report?.status === 'interrupted' ? { ...report, status: 'failed' } : report,
  };
}

/** Does what was asked, prints how it ended, and gives the exit status. */
export async function carryOut(
  invocation: Invocation,
  terminal: Terminal,
  loadApi: () => Promise<Api>,
): Promise<number> {
  const printer = printerFor(terminal, invocation);
  let ended = false;
  const end = (outcome: Outcome): number => {
    const whole = withStrays(outcome, terminal.strays, invocation.flags);
    if (!ended) printer.end(whole);
    ended = true;
    return exitStatus(whole);
  };
  terminal.onCutShort((cause) => end({ kind: 'failure', diagnostics: [cutShortDiagnostic(cause)] }));

  try {
    const outcome = await perform(invocation, terminal, printer, loadApi);
    // A promise that a plugin left rejected is only noticed once the event loop turns.
    await new Promise(setImmediate);
    return end(outcome);
  } catch (thrown) {
    return end({
      kind: 'failure',
      diagnostics: thrown instanceof CommandError ? thrown.diagnostics : [bugDiagnostic(thrown)],
    });
  }
}
