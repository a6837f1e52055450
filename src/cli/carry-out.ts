import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { Failure } from '../core/diagnostic.js';
import type { DrystoneError } from '../index.js';
import { blameUncaught } from '../runner/uncaught-error.js';
import { CommandError, interruptedError } from './command-error.js';
import type { Handler, LeafSpec } from './command-spec.js';
import type { Api } from './context.js';
import { withDownloadBar } from './download-bar.js';
import { checkFlags, lockTimeoutOf, type Flags } from './flags.js';
import { eventPrinter, jsonPrinter, type EventPrinter } from './json-printers.js';
import { bugDiagnostic, cutShortDiagnostic, exitStatus, valueOutcome, type Outcome } from './outcome.js';
import type { Invocation } from './parse-arguments.js';
import { plainPrinter } from './plain-printer.js';
import { onlyUnseen, type Printer } from './printer.js';
import type { Terminal } from './terminal.js';

function printerFor(terminal: Terminal, invocation: Invocation): Printer | EventPrinter {
  const { flags } = invocation;
  // The output of `watch` is one document a line, also when it fails.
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

async function handlerFor({ usage, load }: LeafSpec, { remote }: Flags): Promise<Handler> {
  if (!remote) return load();
  const { runRemotely } = await import('./remote/request-run.js');
  return (context) => runRemotely(context, usage.replace(/ .*/, ''));
}

async function perform(
  invocation: Invocation,
  terminal: Terminal,
  printer: Printer | EventPrinter,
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

  const [api, handler] = await Promise.all([loadApi(), handlerFor(spec, flags)]);
  if (terminal.signal.aborted) throw interruptedError();
  const project = {
    dir: resolve(flags.cwd ?? '.'),
    env: terminal.env,
    lockTimeout: lockTimeoutOf(flags),
    host: withDownloadBar({ tell: printer.tell.bind(printer) }, terminal),
  };
  try {
    const printEvent = 'printEvent' in printer ? printer.printEvent : undefined;
    return await handler({ api, terminal, args, flags, project, printEvent });
  } catch (thrown) {
    if (thrown instanceof api.DrystoneError) return failureOf(thrown);
    // The team server and its client are not behind the API, and their failures are about no file.
    if (thrown instanceof Failure) {
      const diagnostics = thrown.diagnostics.map(({ severity = 'error', code, message, hint }) => ({
        severity,
        code,
        message,
        ...(hint && { hint }),
      }));
      return { kind: 'failure', diagnostics };
    }
    throw thrown;
  }
}

/** An uncaught error turns any outcome into a failure. */
function withUncaught(outcome: Outcome, errors: readonly unknown[], { showSecrets, events }: Flags): Outcome {
  if (errors.length === 0) return outcome;
  const report = outcome.kind === 'value' ? undefined : outcome.report;
  const diagnostics = outcome.kind === 'failure' ? outcome.diagnostics : (report?.diagnostics ?? []);
  return { kind: 'failure', ...blameUncaught({ diagnostics, report }, errors, showSecrets === true && !events) };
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
    const whole = withUncaught(outcome, terminal.strays, invocation.flags);
    if (!ended) printer.end(whole);
    ended = true;
    return exitStatus(whole);
  };
  terminal.onCutShort((cause) => end({ kind: 'failure', diagnostics: [cutShortDiagnostic(cause)] }));

  try {
    const outcome = await perform(invocation, terminal, printer, loadApi);
    // A promise that was left rejected is only noticed once the event loop turns.
    await new Promise(setImmediate);
    return end(outcome);
  } catch (thrown) {
    return end({
      kind: 'failure',
      diagnostics: thrown instanceof CommandError ? thrown.diagnostics : [bugDiagnostic(thrown)],
    });
  }
}
