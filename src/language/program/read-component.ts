import type { ProjectFiles } from '../../core/files.js';
import type { Evaluated } from '../../core/graph.js';
import type { SourceSpan } from '../../core/source.js';
import { mappingOf } from '../../core/value.js';
import { loadFile } from '../load-file.js';
import { inOrder, readFields, readProse } from '../shape.js';
import { checkLayout } from './check-layout.js';
import { Namespace } from './names.js';
import type { Component } from './program.js';
import { readNeededProvider } from './read-plugins.js';
import { addSections, emptySections, hasOnlyKnownSections } from './sections.js';

const KEYS = ['description', 'inputs', 'providers', 'variables', 'lookups', 'resources', 'outputs'] as const;

function misplaced(key: string): string | undefined {
  if (key === 'config') return 'A component declares what it needs under "inputs".';
  if (key === 'name') return 'A component takes its name from the place that uses it. Remove this line.';
  return ['functions', 'policies', 'state'].includes(key) ? `"${key}" belongs in the program.` : undefined;
}

/** `usedAt` is where a missing file is reported. */
export function readComponent(files: ProjectFiles, path: string, usedAt?: SourceSpan): Evaluated<Component> {
  const { file, root, diagnostics } = checkLayout(loadFile(files, path, { namedAt: usedAt }), KEYS);
  const found = [...diagnostics];
  const names = new Namespace({ inExpressions: true });
  const sections = emptySections(names, readNeededProvider);
  const fields = root && readFields(root, { subject: `the component ${path}`, keys: KEYS, misplaced }, found);
  const added = fields !== undefined && addSections(sections, fields, found);
  const inputs = sections.inputs.items;
  const value: Component = {
    file,
    description: readProse(fields?.description?.value, 'the description', found),
    inputs,
    providers: sections.providers.items,
    declarations: mappingOf([...inputs].map(([name, { declaration }]) => [name, declaration])),
    variables: sections.variables.items,
    lookups: sections.lookups.items,
    resources: sections.resources.items,
    outputs: sections.outputs.items,
    refusedNames: names.refused,
    complete: added && (root?.kind !== 'mapping' || hasOnlyKnownSections(root.entries, fields)),
  };
  return { value, diagnostics: inOrder(found) };
}
