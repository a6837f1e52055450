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

/** `--events`: the API's own events, and a last one of ours where those do not tell how the command ended. */
export function eventPrinter({ stdout }: Terminal): Printer {
  const unseen = onlyUnseen();
  let resultTold = false;
  const print = (event: object): void => stdout.write(`${safeJson(event)}\n`);
  const add = (body: object): void => print({ ...body, time: new Date().toISOString() });
  return {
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
