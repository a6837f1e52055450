/** Renders the output of commands that have no plan: stacks, config, state, outputs and templates. */
import { entriesOf, type JsonObject } from '../core/value.js';
import type { ConfigEntry, StackEntry, StateDetails, StateEntry } from '../index.js';
import { alignRows, paragraphs } from './columns.js';
import { escapeLine } from './escape.js';
import { formatValue } from './format-value.js';
import { countOf } from './phrases.js';
import { outputRows } from './render-result.js';

const STATUS_NOTES: Readonly<Record<NonNullable<StateEntry['status']>, string>> = {
  retired: 'retired: replaced, and still to be deleted',
  incomplete: 'incomplete: creating it failed halfway',
  pending: 'pending: a run stopped while creating it',
};

function table(rows: readonly (readonly string[])[], whenEmpty: string, indent = ''): string {
  const escaped = rows.map((row) => row.map(escapeLine));
  return paragraphs([rows.length > 0 ? alignRows(escaped, indent) : [whenEmpty]]);
}

export function renderStacks(stacks: readonly StackEntry[]): string {
  const rows = stacks.map(({ name, selected, sandbox, resources }) => [
    `${selected ? '*' : ' '} ${name}`,
    resources === undefined ? 'state not read' : countOf(resources, 'resource'),
    [sandbox ? 'sandbox' : 'REAL', selected && 'selected'].filter(Boolean).join(', '),
  ]);
  return table(rows, 'There are no stacks yet. Make a sandbox with: drystone stack init NAME --sandbox');
}

export function renderConfig(entries: readonly ConfigEntry[]): string {
  const rows = entries.map(({ name, value, origin, description }) => [
    name,
    formatValue(value),
    origin === undefined ? '' : `(${origin})`,
    description?.trim() ?? '',
  ]);
  return table(rows, 'The program declares no config values.');
}

export function renderState(entries: readonly StateEntry[], indent = ''): string {
  const rows = entries.map(({ address, type, id, status }) => [
    address,
    type,
    id ?? '(id not known)',
    status ? STATUS_NOTES[status] : '',
  ]);
  return table(rows, 'This stack holds no resources.', indent);
}

function valuesSection(title: string, values: JsonObject): string[] {
  return entriesOf(values).length > 0 ? [`  ${title}:`, ...outputRows(values, '    ')] : [];
}

export function renderStateDetails(resources: readonly StateDetails[]): string {
  return paragraphs(
    resources.map((resource) => {
      const facts: [string, string][] = [
        ['type', resource.type],
        ['id', resource.id ?? '(not known)'],
        ['provider', resource.provider],
        ['status', resource.status ? STATUS_NOTES[resource.status] : ''],
        ['dependsOn', resource.dependsOn.join(', ')],
        ['protect', resource.protect ? 'true' : ''],
        ['retainOnDelete', resource.retainOnDelete ? 'true' : ''],
      ];
      return [
        escapeLine(resource.address),
        ...alignRows(facts.filter(([, value]) => value !== '').map((row) => row.map(escapeLine))),
        ...valuesSection('inputs', resource.inputs),
        ...valuesSection('outputs', resource.outputs),
      ];
    }),
  );
}

export function renderOutputs(outputs: JsonObject): string {
  const none = 'This stack has no outputs. Those of the program appear after: drystone up\n';
  return paragraphs([outputRows(outputs, '')]) || none;
}

export function renderTemplates(templates: readonly { name: string; description: string }[]): string {
  return table(
    templates.map(({ name, description }) => [name, description]),
    'There are no templates.',
  );
}

/** `folder` is the project's path relative to the working folder. It is empty if they are the same. */
export function renderNewProject(
  { name, template, files }: { name: string; template: string; files: readonly string[] },
  folder: string,
): string {
  return paragraphs([
    [escapeLine(`Started the project ${name} from the template ${template}:`)],
    files.map((file) => `  ${escapeLine(file)}`),
    [
      folder ? `Next, in the folder ${escapeLine(folder)}:` : 'Next:',
      ...alignRows([
        ['drystone preview', 'shows what would be created'],
        ['drystone up', 'creates it in the sandbox, on this computer'],
        ['drystone watch', 'shows the plan again each time you save'],
      ]),
    ],
  ]);
}
