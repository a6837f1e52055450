/** The protocol's requests about one place in one file. */
import {
  CodeActionKind,
  InsertTextFormat,
  LSPErrorCodes,
  MessageType,
  ResponseError,
  ShowMessageNotification,
  type ClientCapabilities,
  type Connection,
  type Location,
  type RenameParams,
  type ServerCapabilities,
  type TextDocumentIdentifier,
  type WorkspaceEdit,
} from 'vscode-languageserver';
import { Failure, isError } from '../core/diagnostic.js';
import type { Analysis, Results } from './analyze.js';
import { withBuffers } from './buffer-files.js';
import { definition, outline, references, type Place } from './navigate.js';
import { Occurrences } from './occurrences.js';
import type { OpenProject } from './open-project.js';
import { toRange } from './positions.js';
import { ProjectModel } from './project-model.js';
import { refuse, rename, renameTarget } from './rename.js';

export interface Target {
  readonly project: OpenProject;
  readonly path: string;
}

export const CAPABILITIES: ServerCapabilities = {
  completionProvider: { triggerCharacters: ['.', '{', '$'] },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  documentSymbolProvider: true,
  renameProvider: { prepareProvider: true },
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
};

const modelOf = ({ project }: Target): ProjectModel => new ProjectModel(project.snapshot());
const locationsOf = ({ project }: Target, places: Place[]): Location[] =>
  places.map(({ path, range }) => ({ uri: project.uriOf(path), range }));

/** The renamed project is checked first, since an expression or a plugin may build the old name from parts. */
async function checkedRename(target: Target, params: RenameParams, connection: Connection): Promise<WorkspaceEdit> {
  const { project, path } = target;
  const model = modelOf(target);
  const { files, note } = rename(model, path, params.position, params.newName);
  const check = (texts: [string, string][]): Promise<Analysis<Results['check']>> =>
    project.session.ask({ kind: 'check', snapshot: withBuffers(model.snapshot, texts) }, { wait: true });
  const before = await check(Array.from(files, ([file, { original }]) => [file, original]));
  if (model.program.code && !before.isWhole)
    refuse(`${model.program.code.text} may use the name, and cannot be checked`);
  const after = await check(Array.from(files, ([file, { text }]) => [file, text]));
  const known = before.result.filter(isError).map(({ file, code }) => `${file} ${code}`);
  for (const { file, line, code, message } of after.result.filter(isError)) {
    const index = known.indexOf(`${file} ${code}`);
    if (index < 0) refuse(`the rename would cause a mistake at ${file}:${line}: ${message}`);
    known.splice(index, 1);
  }
  if (note) void connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Info, message: note });
  return { changes: Object.fromEntries(Array.from(files, ([file, { edits }]) => [project.uriOf(file), edits])) };
}

export function handleRequests(
  connection: Connection,
  targetOf: (uri: string) => Target | undefined,
  client: () => ClientCapabilities,
): void {
  /** A file outside any project gets no answer, and a refusal is shown to the user. */
  function handler<Params extends { textDocument: TextDocumentIdentifier }, Result>(
    answer: (target: Target, params: Params) => Result | Promise<Result>,
  ): (params: Params) => Promise<Result | null> {
    return async (params) => {
      const target = targetOf(params.textDocument.uri);
      try {
        return target ? await answer(target, params) : null;
      } catch (thrown) {
        if (!(thrown instanceof Failure)) throw thrown;
        const message = [`${thrown.message}.`, thrown.diagnostics[0]?.hint].filter(Boolean).join(' ');
        throw new ResponseError(LSPErrorCodes.RequestFailed, message);
      }
    };
  }

  connection.onCompletion(
    handler(async ({ project, path }, { position }) => {
      const { result } = await project.session.ask({ kind: 'complete', snapshot: project.snapshot(), path, position });
      const takesSnippets = client().textDocument?.completion?.completionItem?.snippetSupport;
      return result.filter(({ insertTextFormat }) => takesSnippets || insertTextFormat !== InsertTextFormat.Snippet);
    }),
  );
  connection.onHover(
    handler(async ({ project, path }, { position }) => {
      return (await project.session.ask({ kind: 'hover', snapshot: project.snapshot(), path, position })).result;
    }),
  );
  connection.onDefinition(
    handler((target, { position }) => locationsOf(target, definition(modelOf(target), target.path, position))),
  );
  connection.onReferences(
    handler((target, { position, context }) =>
      locationsOf(target, references(modelOf(target), target.path, position, context.includeDeclaration)),
    ),
  );
  connection.onDocumentSymbol(
    handler((target) => {
      const model = modelOf(target);
      return model.kindOf(target.path) ? outline(model, target.path) : null;
    }),
  );
  connection.onPrepareRename(
    handler((target, { position }) =>
      toRange(renameTarget(new Occurrences(modelOf(target)), target.path, position).span),
    ),
  );
  connection.onRenameRequest(handler((target, params) => checkedRename(target, params, connection)));
  connection.onCodeAction(
    handler(async ({ project }, { textDocument, range }) => {
      const fixes = await project.fixesIn(textDocument.uri);
      return fixes
        .filter(
          ({ diagnostic: { range: marked } }) =>
            marked.start.line <= range.end.line && marked.end.line >= range.start.line,
        )
        .map(({ diagnostic, uri, edit }) => ({
          title: edit.newText ? `Write ${edit.newText.trim().replace(/\s+/g, ' ')}` : 'Remove it',
          kind: CodeActionKind.QuickFix,
          diagnostics: [diagnostic],
          isPreferred: true,
          edit: { changes: { [uri]: [edit] } },
        }));
    }),
  );
}
