/** One project that has open files: it keeps the editor's diagnostics up to date with their text. */
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { DiagnosticSeverity, type Connection, type Diagnostic, type Range, type TextEdit } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { messageOf } from '../core/diagnostic.js';
import { lineText, type Position } from '../core/source.js';
import type { ReportedDiagnostic } from '../report/report.js';
import type { Environment } from '../core/environment.js';
import type { Snapshot } from './buffer-files.js';
import { toPosition } from './positions.js';
import { ProjectSession } from './project-session.js';

export interface QuickFix {
  readonly diagnostic: Diagnostic;
  readonly uri: string;
  readonly edit: TextEdit;
}

export class OpenProject {
  readonly session: ProjectSession;
  /** By their paths from the project's folder. */
  readonly documents = new Map<string, TextDocument>();
  readonly #place: Omit<Snapshot, 'buffers'>;
  readonly #connection: Connection;
  #published = new Map<string, Diagnostic[]>();
  #fixes = new Map<Diagnostic, QuickFix>();
  #checking: Promise<void> | undefined;
  #isStale = false;

  constructor(place: Omit<Snapshot, 'buffers'>, connection: Connection, env: Environment, trusted: boolean) {
    this.#place = place;
    this.#connection = connection;
    this.session = new ProjectSession(place.dir, env, trusted, async (checked, snapshot) => {
      // A check that gave up waiting must not publish after this.
      await this.#checking;
      if (checked && isDeepStrictEqual(snapshot, this.snapshot())) this.#publish(checked.result);
      else this.recheck();
    });
  }

  snapshot(): Snapshot {
    return { ...this.#place, buffers: new Map(Array.from(this.documents, ([path, open]) => [path, open.getText()])) };
  }

  /** An open file keeps the editor's own spelling of its address. */
  uriOf(path: string): string {
    return this.documents.get(path)?.uri ?? pathToFileURL(resolve(this.#place.dir, path)).href;
  }

  /** One check runs at a time. Keystrokes that arrive meanwhile share the next one. */
  recheck(): void {
    this.#isStale = true;
    this.#checking ??= this.#checkUntilFresh();
  }

  /** The fixes for a file's diagnostics. It waits for a running check, so that they fit the present text. */
  async fixesIn(uri: string): Promise<QuickFix[]> {
    await this.#checking;
    return (this.#published.get(uri) ?? []).flatMap((diagnostic) => this.#fixes.get(diagnostic) ?? []);
  }

  async #checkUntilFresh(): Promise<void> {
    while (this.#isStale) {
      await new Promise(setImmediate);
      this.#isStale = false;
      const found = this.documents.size > 0 ? await this.#check() : [];
      // Edits that arrived during the check are only seen once the event loop turns.
      await new Promise(setImmediate);
      if (!this.#isStale) this.#publish(found);
    }
    this.#checking = undefined;
  }

  async #check(): Promise<readonly ReportedDiagnostic[]> {
    try {
      return (await this.session.ask({ kind: 'check', snapshot: this.snapshot() })).result;
    } catch (thrown) {
      const message = `the check failed: ${messageOf(thrown)}`;
      return [{ severity: 'error', code: 'internal-error', message, hint: 'This is a bug in Drystone.' }];
    }
  }

  /** A mistake beside a secret has no end of its own, and is marked to the end of its line. */
  #rangeOf(path: string, start: Position, end?: Position): Range {
    const text = this.documents.get(path)?.getText() ?? '';
    // Drystone's columns leave out a byte order mark. An editor that sends one counts it.
    const inEditor = ({ line, column }: Position): Position => ({
      line,
      column: line === 1 && text.startsWith('\ufeff') ? column + 1 : column,
    });
    const first = inEditor(start);
    const last = end
      ? inEditor(end)
      : { ...first, column: Math.max(first.column, lineText({ path, text }, first.line).length + 1) };
    return { start: toPosition(first), end: toPosition(last) };
  }

  #publish(found: readonly ReportedDiagnostic[]): void {
    const next = new Map<string, Diagnostic[]>();
    for (const uri of this.#published.keys()) next.set(uri, []);
    for (const { uri } of this.documents.values()) next.set(uri, []);
    this.#fixes = new Map();
    for (const reported of found) {
      const { file = this.#place.programFile, line = 1, column = 1, end, code, message, hint, related, fix } = reported;
      const diagnostic: Diagnostic = {
        source: 'drystone',
        code,
        severity: reported.severity === 'error' ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
        message: hint ? `${message}\n${hint}` : message,
        range: this.#rangeOf(file, { line, column }, end),
        relatedInformation: related?.map((place) => ({
          message: place.message,
          location: { uri: this.uriOf(place.file), range: this.#rangeOf(place.file, place) },
        })),
      };
      const uri = this.uriOf(file);
      next.set(uri, [...(next.get(uri) ?? []), diagnostic]);
      if (!fix) continue;
      const edit = { range: this.#rangeOf(fix.file, fix, fix.end), newText: fix.text };
      this.#fixes.set(diagnostic, { diagnostic, uri: this.uriOf(fix.file), edit });
    }
    const versions = new Map(Array.from(this.documents.values(), ({ uri, version }) => [uri, version]));
    for (const [uri, diagnostics] of next) {
      void this.#connection.sendDiagnostics({ uri, version: versions.get(uri), diagnostics });
    }
    this.#published = new Map([...next].filter(([, diagnostics]) => diagnostics.length > 0));
  }
}
