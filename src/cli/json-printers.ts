import { eventCounter } from '../report/run-host.js';
import { escapeBlock, safeJson } from '../ui/escape.js';
import { onlyUnseen, type Printer } from './printer.js';
import type { Terminal } from './terminal.js';

/** `--json`: one document at the end. */
export function jsonPrinter({ stdout, stderr }: Terminal, indent: number): Printer {
  const print = (document: unknown): void => stdout.write(`${safeJson(document, indent)}\n`);
  return {
    tell(event) {
      // A notice may be given only once, so it must not be lost.
      if (event.type === 'notice') stderr.write(`note: ${escapeBlock(event.message)}\n`);
    },
    end(outcome) {
      if (outcome.kind === 'value' && outcome.streamed) return;
      if (outcome.kind === 'value') print(outcome.data);
      else if (outcome.kind === 'report') print(outcome.report);
      else print({ ...outcome.body, ...outcome.report, diagnostics: outcome.diagnostics });
    },
  };
}

export interface EventPrinter extends Printer {
  readonly printEvent: (body: object) => void;
}

/**
 * `--events`: the API's events, and a last one of the command's own if those do not say how it ended. A command is one
 * run, however many calls of the API it makes, so the events are numbered again.
 */
export function eventPrinter({ stdout }: Terminal): EventPrinter {
  const next = eventCounter();
  const unseen = onlyUnseen();
  let resultTold = false;
  const print = (event: object): void => stdout.write(`${safeJson({ ...event, ...next() })}\n`);
  const add = (body: object): void => print({ ...body, time: new Date().toISOString() });
  return {
    printEvent: add,
    tell(event) {
      if (event.type === 'result') {
        resultTold = true;
        unseen(event.result.diagnostics);
      }
      print(event);
    },
    end(outcome) {
      if (outcome.kind === 'value') add({ type: 'value', value: outcome.data });
      else if (outcome.kind === 'report') {
        if (!resultTold) add({ type: 'result', result: outcome.report });
      } else {
        const { report, diagnostics } = outcome;
        if (report && !resultTold) add({ type: 'result', result: { ...report, diagnostics } });
        else if (!resultTold || unseen(diagnostics).length > 0) add({ type: 'failure', diagnostics });
      }
    },
  };
}
