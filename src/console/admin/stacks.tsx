import { Badge, MultiSelect, Switch, TagsInput, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { ShownEnvironment } from '../../server/environments/routes.js';
import type { Stack } from '../../server/stacks/schemas.js';
import { api } from '../api/client.js';
import { useAll } from '../api/queries.js';
import { useMe } from '../api/session.js';
import { KindBadge } from '../shared/badges.js';
import { Editor } from './editor.js';
import { List } from './list.js';
import { apiOf, placeOfStack, type PartProps } from './places.js';
import { labelled } from './words.js';

const editable = ({ description, requiresApproval, environments }: Stack): Partial<Stack> => ({
  description,
  requiresApproval,
  environments,
});

function StackEditor({ stack }: { readonly stack: Stack }): ReactNode {
  const place = placeOfStack(stack);
  const mayList = useMe().allowed.includes('administer');
  const names = useAll<ShownEnvironment>('/api/environments', { enabled: mayList }).data?.map(({ name }) => name);
  const Environments = mayList ? MultiSelect<string> : TagsInput;
  return (
    <Editor
      title={`Edit the stack ${place}`}
      initial={{ ...stack, seen: editable(stack) }}
      question={({ requiresApproval, seen }) =>
        !requiresApproval &&
        seen.requiresApproval === true && {
          title: `Stop requiring approval for ${place}?`,
          text: 'A deployer can then change or destroy it without a second person.',
          action: 'Stop requiring it',
        }
      }
      save={async (draft) => {
        // A stack has no version, so only what this person changed is sent.
        const seen = new Map(Object.entries(draft.seen));
        const changed = Object.entries(editable(draft)).filter(
          ([key, value]) => JSON.stringify(value) !== JSON.stringify(seen.get(key)),
        );
        await api.patch(apiOf(place), Object.fromEntries(changed));
      }}
      done="The stack is saved"
    >
      {({ bind, tick }) => (
        <>
          <TextInput label="Description" maxLength={1000} data-autofocus {...bind('description')} />
          <Switch label="Each change needs a second person's approval" {...tick('requiresApproval')} />
          <Environments
            label="Environments"
            description="Each must allow this stack. Where two set the same value, the later one wins."
            data={names}
            {...bind('environments')}
          />
        </>
      )}
    </Editor>
  );
}

export function Stacks({ stacks }: PartProps): ReactNode {
  return (
    <List
      title="Stacks"
      description="Whether a stack's changes need approval, and which environments it uses."
      query={{ data: stacks.filter(({ allowed }) => allowed.includes('administer')), error: null, refetch: () => {} }}
      empty="There are no stacks yet. Make one on Home."
      row={(stack) => ({
        key: placeOfStack(stack),
        title: placeOfStack(stack),
        mark: stack.mark,
        badges: (
          <>
            <KindBadge sandbox={stack.sandbox} />
            {stack.requiresApproval && <Badge>Approval required</Badge>}
          </>
        ),
        lines: [stack.description, labelled('Environments', stack.environments)],
        editable: true,
      })}
      editor={(stack) => stack && <StackEditor stack={stack} />}
    />
  );
}
