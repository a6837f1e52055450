/** A stack's own administration. */
import { Button, CloseButton, Group, Stack as Column, Text, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { Stack } from '../../server/stacks/schemas.js';
import { api, ApiError } from '../api/client.js';
import { useAction, useAll } from '../api/queries.js';
import { useMe } from '../api/session.js';
import { confirm } from '../shared/confirm.js';
import { useDraft } from '../shared/draft.js';
import { Form } from '../shared/form.js';
import { Section } from '../shared/page.js';
import { Empty, Problem } from '../shared/states.js';
import { nameProblem } from '../shared/words.js';
import { Tab, urlOf } from './actions.js';
import { GitSource } from './git-source.js';

interface Props {
  readonly stack: Stack;
}

const NAME_FIELD = {
  autoCapitalize: 'none',
  autoComplete: 'off',
  required: true,
  withAsterisk: false,
  flex: '1 1 140px',
};

function Removable({
  label,
  warning,
  remove,
}: {
  readonly label: string;
  readonly warning: string;
  readonly remove: () => void;
}): ReactNode {
  const question = { title: `Remove ${label}?`, text: warning, action: 'Remove it', onConfirm: remove };
  return (
    <span className="removable">
      {label}
      <CloseButton size="md" aria-label={`Remove ${label}`} onClick={() => confirm(question)} />
    </span>
  );
}

function Approval({ stack }: Props): ReactNode {
  const { requiresApproval, version } = stack;
  const change = useAction(() => api.patch(urlOf(stack), { requiresApproval: !requiresApproval, version }));
  const action = requiresApproval ? 'Stop requiring approval' : 'Require approval';
  const question = {
    title: `${action} for ${stack.name}?`,
    text: requiresApproval
      ? 'A deployer can then change or destroy this stack alone, also from a terminal. Plans that wait become out of date.'
      : 'Every change then needs a run on the server and a second person. Plans that wait become out of date.',
    action,
    danger: requiresApproval,
    onConfirm: () => change.mutate(),
  };
  return (
    <Section
      title="Approval"
      description={
        requiresApproval
          ? 'Required. A second person approves each change.'
          : 'Not required. A deployer can change this stack alone.'
      }
      actions={
        <Button variant="default" loading={change.isPending} onClick={() => confirm(question)}>
          {action}
        </Button>
      }
    />
  );
}

function Description({ stack }: Props): ReactNode {
  const url = urlOf(stack);
  const [draft, setDraft, discard] = useDraft(`description ${url}`, {
    text: stack.description,
    from: stack.description,
  });
  async function write(): Promise<object> {
    const { description, version } = await api.get<Stack>(url);
    if (description === draft.from) return api.patch(url, { description: draft.text.trim(), version });
    setDraft({ ...draft, from: description });
    const hint = `It now reads “${description}”. Save again to replace that.`;
    throw new ApiError(409, 'edited-meanwhile', 'someone else has changed the description', hint);
  }
  const save = useAction(write, { inline: true, done: 'The description is saved', onSuccess: discard });
  return (
    <Section title="Description">
      <Form onSubmit={() => save.mutate()}>
        <Group gap="sm">
          <TextInput
            aria-label="What the stack is for"
            placeholder="What the stack is for"
            flex="1 1 200px"
            maxLength={1000}
            value={draft.text}
            onChange={({ target }) => setDraft({ ...draft, text: target.value })}
          />
          <Button type="submit" variant="default" loading={save.isPending}>
            Save
          </Button>
        </Group>
        <Problem error={save.error} />
      </Form>
    </Section>
  );
}

function Tags({ stack }: Props): ReactNode {
  const [name, setName] = useInputState('');
  const [value, setValue] = useInputState('');
  const urlFor = (tag: string): string => `${urlOf(stack)}/tags/${encodeURIComponent(tag)}`;
  const remove = useAction((tag: string) => api.delete(urlFor(tag)));
  const add = useAction(() => api.put(urlFor(name.trim()), { value: value.trim() }), {
    onSuccess() {
      setName('');
      setValue('');
    },
  });
  const problem = nameProblem(name.trim());
  return (
    <Section title="Tags" description="They help to find the stack, and they choose the policies that apply to it.">
      <Group gap="xs" className="removables">
        {Object.entries(stack.tags).map(([tag, text]) => (
          <Removable
            key={tag}
            label={text ? `${tag}: ${text}` : tag}
            warning="Policies that choose stacks by this tag no longer apply to this one."
            remove={() => remove.mutate(tag)}
          />
        ))}
      </Group>
      <Form onSubmit={() => name.trim() && !problem && add.mutate()}>
        <Group gap="sm" align="flex-start">
          <TextInput label="Tag" value={name} onChange={setName} error={problem} {...NAME_FIELD} />
          <TextInput label="Value (optional)" maxLength={200} flex="1 1 140px" value={value} onChange={setValue} />
          <Button type="submit" variant="default" mt={{ xs: 25 }} loading={add.isPending}>
            Set the tag
          </Button>
        </Group>
      </Form>
    </Section>
  );
}

function Environments({ stack }: Props): ReactNode {
  const url = urlOf(stack);
  const [name, setName] = useInputState('');
  // Only the server's administrators may list them. Those of a project type the name.
  const known = useAll<{ name: string }>('/api/environments', {
    enabled: useMe().allowed.includes('administer'),
    query: { limit: undefined },
  });
  // It changes the list as it is now, so that it keeps what someone else has just added.
  const change = useAction(
    async (edit: (names: string[]) => string[]) => {
      const { environments, version } = await api.get<Stack>(url);
      return api.patch(url, { environments: edit(environments), version });
    },
    { inline: true, onSuccess: () => setName('') },
  );
  const problem = nameProblem(name.trim());
  return (
    <Section
      title="Environments"
      description="Shared settings and credentials. If two have the same setting, the later one wins."
    >
      <Group gap="xs" className="removables">
        {stack.environments.map((one) => (
          <Removable
            key={one}
            label={one}
            warning="The stack loses its settings and its credentials, which may change the next plan."
            remove={() => change.mutate((names) => names.filter((other) => other !== one))}
          />
        ))}
      </Group>
      <Form onSubmit={() => name.trim() && !problem && change.mutate((names) => [...new Set([...names, name.trim()])])}>
        <Group gap="sm" align="flex-start">
          <TextInput
            label="Environment"
            list="environments"
            value={name}
            onChange={setName}
            error={problem}
            {...NAME_FIELD}
          />
          <Button type="submit" variant="default" mt={25} loading={change.isPending}>
            Attach
          </Button>
        </Group>
        <datalist id="environments">
          {known.data?.map((one) => (
            <option key={one.name} value={one.name} />
          ))}
        </datalist>
        <Problem error={change.error} />
      </Form>
    </Section>
  );
}

function Delete({ stack }: Props): ReactNode {
  const [, navigate] = useLocation();
  const remove = useAction(() => api.delete(urlOf(stack)), {
    done: 'The stack is deleted',
    onSuccess: () => navigate('/'),
  });
  const question = {
    title: `Delete ${stack.project} / ${stack.name}?`,
    text: 'Its settings, secrets, runs and history are removed from the server. This cannot be undone.',
    action: 'Delete the stack',
    typed: stack.name,
    onConfirm: () => remove.mutate(),
  };
  return (
    <Section
      title="Delete this stack"
      description="Only a stack without resources can be deleted. Destroy them first."
      actions={
        <Button variant="outline" color="red" loading={remove.isPending} onClick={() => confirm(question)}>
          Delete…
        </Button>
      }
    />
  );
}

function Sections({ stack }: Props): ReactNode {
  if (!stack.allowed.includes('administer')) {
    return (
      <Empty icon={Lock} title="Your role does not allow this">
        Ask an administrator of {stack.project}.
      </Empty>
    );
  }
  return (
    <Column maw={820}>
      <Text size="sm" c="dimmed">
        A change to the source, the approval, the tags or the environments makes plans that wait out of date.
        {stack.mark && ' This stack is managed as code, which may undo a change that you make here.'}
      </Text>
      <GitSource url={urlOf(stack)} />
      <Approval stack={stack} />
      <Environments stack={stack} />
      <Tags stack={stack} />
      <Description stack={stack} />
      <Delete stack={stack} />
    </Column>
  );
}

export default function Manage(): ReactNode {
  return <Tab tab="manage" view={Sections} />;
}
