import { Badge, Button, MultiSelect, Text, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ShownEnvironment } from '../../server/environments/routes.js';
import type { Stack } from '../../server/stacks/schemas.js';
import { PATHS } from '../addresses.js';
import { api } from '../api/client.js';
import { useAll, usePages } from '../api/queries.js';
import { Section } from '../shared/page.js';
import { Paged } from '../shared/states.js';
import { RelativeTime } from '../shared/time.js';
import { Editor, More, NameField } from './editor.js';
import { flatIdentity, IDENTITY_FIELDS, IdentityFields, nestedIdentity } from './identity-fields.js';
import { deletion, List, Nothing, Rows, type Row } from './list.js';
import { placeOfStack, type PartProps } from './places.js';
import { rowsOf, ValueRows, valuesOf } from './value-rows.js';
import { labelled, valueInWords } from './words.js';

const ADDRESS = `${PATHS.admin}/environments`;
const VALUE_PARTS = { config: 'Setting', variables: 'Variable', previewVariables: 'Preview variable' } as const;

function patternInWords(pattern: string): string {
  const [project, stack] = pattern.split('/');
  if (project === '*') return stack === '*' ? 'every stack' : `every stack named ${stack}`;
  return stack === '*' ? `every stack of ${project}` : pattern;
}

interface EnvironmentEditorProps {
  readonly environment: Partial<ShownEnvironment>;
  readonly others: readonly string[];
  readonly stacks: readonly Stack[];
}

function EnvironmentEditor({ environment, others, stacks }: EnvironmentEditorProps): ReactNode {
  const { name = '', version = 0, description = '', stacks: allowed = [], imports = [] } = environment;
  const patterns = [
    ...stacks.flatMap((stack) => [placeOfStack(stack), `${stack.project}/*`, `*/${stack.name}`]),
    '*/*',
  ];
  const choices = [...new Set([...patterns, ...allowed])]
    .sort()
    .map((value) => ({ value, label: patternInWords(value) }));
  return (
    <Editor
      title={name ? `Edit the environment ${name}` : 'New environment'}
      secret
      initial={{
        name,
        version,
        description,
        stacks: allowed,
        imports,
        config: rowsOf(environment.config),
        variables: rowsOf(environment.variables),
        previewVariables: rowsOf(environment.previewVariables),
        identity: flatIdentity(environment),
      }}
      save={({ name: given, ...draft }) =>
        api.put(`/api/environments/${given}`, {
          ...draft,
          config: valuesOf(draft.config),
          variables: valuesOf(draft.variables),
          previewVariables: valuesOf(draft.previewVariables),
          identity: nestedIdentity(draft.identity),
        })
      }
      done="The environment is saved"
    >
      {({ draft, bind }) => (
        <>
          {!name && <NameField {...bind('name')} />}
          <TextInput label="Description" maxLength={1000} {...bind('description')} />
          <MultiSelect
            label="Stacks that may use it"
            description="Then attach it to a stack, under Stacks."
            searchable
            data={choices}
            {...bind('stacks')}
          />
          <ValueRows
            label="Settings"
            noun="setting"
            description="Values for the program's settings. A stack's own value wins."
            {...bind('config')}
          />
          <ValueRows
            label="Variables"
            noun="variable"
            variables
            description="Environment variables for each run, such as a cloud's keys."
            {...bind('variables')}
          />
          <More label="Build on other environments" open={imports.length > 0}>
            <MultiSelect
              label="Includes"
              description="A later one wins over an earlier one, and this one over all of them."
              data={others}
              {...bind('imports')}
            />
          </More>
          <More label="Use other keys for previews" open={draft.previewVariables.length > 0}>
            <ValueRows
              label="Preview variables"
              noun="preview variable"
              variables
              description="A run that changes nothing gets these in place of the secret variables. Give it read-only keys."
              {...bind('previewVariables')}
            />
          </More>
          <More label="Sign in to a cloud without keys" open={Object.keys(draft.identity).length > 0}>
            <IdentityFields {...bind('identity')} />
          </More>
          {name && (
            <Text size="sm" c="dimmed">
              Saving voids the plans that wait for approval in these stacks.
            </Text>
          )}
        </>
      )}
    </Editor>
  );
}

/** All that a version says, by label. */
function factsOf(environment: Partial<ShownEnvironment>): Map<string, string> {
  const { description = '', stacks = [], imports = [] } = environment;
  const about = {
    Description: description,
    Stacks: stacks.map(patternInWords).join(', '),
    Includes: imports.join(', '),
  };
  const facts = new Map(Object.entries(about).filter(([, text]) => text));
  for (const [part, noun] of Object.entries(VALUE_PARTS)) {
    for (const [name, { value, secret }] of Object.entries(environment[part as keyof typeof VALUE_PARTS] ?? {})) {
      facts.set(`${noun} ${name}`, secret ? '(secret)' : valueInWords(value) || '(empty)');
    }
  }
  for (const [path, text] of Object.entries(flatIdentity(environment)))
    facts.set(IDENTITY_FIELDS[path]?.label ?? path, text);
  return facts;
}

function changesBetween(earlier: Partial<ShownEnvironment>, later: ShownEnvironment): string[] {
  const [before, after] = [factsOf(earlier), factsOf(later)];
  return [...new Set([...after.keys(), ...before.keys()])].flatMap((label) => {
    const [old, now] = [before.get(label), after.get(label)];
    if (old === now) return [];
    return now === undefined ? `${label}: removed` : `${label}: ${old === undefined ? '' : `${old} → `}${now}`;
  });
}

function Saved({ environment: { author, created } }: { readonly environment: ShownEnvironment }): ReactNode {
  return (
    <>
      Saved by {author} <RelativeTime time={created} />
    </>
  );
}

function versionRow(environment: ShownEnvironment, index: number, all: readonly ShownEnvironment[]): Row {
  const { name, version } = environment;
  // The last row of a page has nothing to be compared with, so it shows all that it holds.
  const changes = changesBetween(all[index + 1] ?? {}, environment);
  return {
    key: String(version),
    title: `Version ${version}`,
    badges: index === 0 && <Badge color="green">In use</Badge>,
    lines: [
      <Saved key="saved" environment={environment} />,
      ...(changes.length > 0 ? changes : ['No change that can be shown']),
    ],
    actions: [
      index > 0 && {
        label: 'Restore',
        run: () => api.post(`/api/environments/${name}/versions/${version}/restore`, { version: all[0]?.version }),
        question: {
          title: `Restore version ${version} of ${name}?`,
          text: (
            <>
              <Text mb="xs">
                A copy of it becomes the newest version, with the secrets that it had then. Stacks get it with their
                next run.
              </Text>
              {changesBetween(all[0] ?? {}, environment).map((change) => (
                <Text key={change} size="sm">
                  {change}
                </Text>
              ))}
            </>
          ),
          action: 'Restore it',
          danger: false,
        },
        done: `Version ${version} is restored`,
      },
    ],
  };
}

function Versions({ name }: { readonly name: string }): ReactNode {
  const versions = usePages<ShownEnvironment>(`/api/environments/${encodeURIComponent(name)}/versions`);
  return (
    <Section
      title={`Versions of ${name}`}
      description="What each version changed. A secret that was replaced does not show."
      actions={
        <Button component={Link} href={ADDRESS} variant="default">
          All environments
        </Button>
      }
    >
      <Paged query={versions} empty={<Nothing>There is no such environment. It may have been deleted.</Nothing>}>
        {(all) => <Rows rows={all.map(versionRow)} />}
      </Paged>
    </Section>
  );
}

export function Environments({ stacks, item }: PartProps): ReactNode {
  const query = useAll<ShownEnvironment>('/api/environments', { enabled: !item });
  if (item) return <Versions name={item} />;
  return (
    <List
      title="Environments"
      description="Settings, secrets and cloud credentials that several stacks share. Every version is kept."
      add="New environment"
      query={query}
      empty="There are no environments yet. Make one to keep a cloud's credentials, or values that stacks share."
      row={(environment) => {
        const { name, version, description, config, variables } = environment;
        return {
          key: name,
          title: name,
          mark: environment.mark,
          badges: <Badge color="gray">Version {version}</Badge>,
          lines: [
            description,
            labelled('May be used by', environment.stacks?.map(patternInWords)) || 'No stack may use it yet',
            labelled('Sets', Object.keys({ ...config, ...variables })),
            <Saved key="saved" environment={environment} />,
          ],
          editable: true,
          actions: [
            { label: 'Versions', href: `${ADDRESS}/${name}` },
            deletion(`the environment ${name}`, 'All its versions and their secrets are deleted too.', () =>
              api.delete(`/api/environments/${name}`),
            ),
          ],
        };
      }}
      editor={(environment) => {
        const others = (query.data ?? []).map(({ name }) => name).filter((name) => name !== environment?.name);
        return <EnvironmentEditor environment={environment ?? {}} others={others} stacks={stacks} />;
      }}
    />
  );
}
