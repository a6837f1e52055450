import { aliasFor, canonicalAddress } from '../core/address.js';
import { error, Failure, hasErrors } from '../core/diagnostic.js';
import type { Json } from '../core/value.js';
import { setProgramEntry, toValue } from '../language/index.js';
import { programOf } from './load-stack.js';
import { writeProjectFile } from './project-folder.js';
import type { Workspace } from './workspace.js';

export function addAlias(workspace: Workspace, address: string, from: string): void {
  const { value: program, diagnostics } = programOf(workspace);
  if (hasErrors(diagnostics)) throw new Failure(diagnostics);
  const found = aliasFor(canonicalAddress(from) ?? '', canonicalAddress(address) ?? '');
  const block = found && program.resources.get(found.block);
  if (!found || !block || typeof workspace.handle.program !== 'string') {
    const option = `aliases: [${JSON.stringify(`/${from}`)}]`;
    const hint = program.code
      ? `Add it by hand, to the options of the resource: { ${option} }`
      : `Add it by hand, where the resource is declared:\n  options:\n    ${option}`;
    throw new Failure(error('cannot-edit', `the alias for ${address} cannot be written into the program`, { hint }));
  }
  const { aliases: written } = block.options;
  const aliases = new Set([written ? (toValue(written) as Json) : [], found.alias].flat());
  const { path } = block.file;
  const edited = setProgramEntry(
    path,
    workspace.files.read(path),
    ['resources', block.name, 'options', 'aliases'],
    [...aliases],
  );
  writeProjectFile(workspace.handle.dir, path, edited);
}
