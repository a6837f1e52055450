import { Button, Modal, NativeSelect, Radio, Stack as Column, TextInput } from '@mantine/core';
import { useDisclosure, useInputState } from '@mantine/hooks';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { Project, Stack } from '../../server/stacks/schemas.js';
import { stackAddress } from '../addresses.js';
import { api } from '../api/client.js';
import { useAction } from '../api/queries.js';
import { useMe } from '../api/session.js';
import { Form } from '../shared/form.js';
import { Problem } from '../shared/states.js';
import { nameProblem } from '../shared/words.js';

const NAME_FIELD = { autoCapitalize: 'none', autoComplete: 'off', required: true, withAsterisk: false };

function StackForm({
  projects,
  mayAddProject,
}: {
  readonly projects: readonly string[];
  readonly mayAddProject: boolean;
}): ReactNode {
  const [, navigate] = useLocation();
  const [chosen, setChosen] = useInputState(projects[0] ?? '');
  const [newProject, setNewProject] = useInputState('');
  const [name, setName] = useInputState('');
  const [kind, setKind] = useInputState('sandbox');
  const [project, stack] = [chosen || newProject.trim(), name.trim()];
  const body = { name: stack, sandbox: kind === 'sandbox' };
  const make = useAction(() => api.post<Stack>(`/api/projects/${project}/stacks`, body), {
    inline: true,
    onSuccess: (made) => navigate(stackAddress({ project: made.project, stack: made.name })),
  });
  const choices = [...projects, ...(mayAddProject ? [{ value: '', label: 'A new project…' }] : [])];
  return (
    <Form onSubmit={() => project && !nameProblem(project) && !nameProblem(stack) && make.mutate()}>
      {projects.length > 0 && (
        <NativeSelect label="Project" data={choices} value={chosen} onChange={setChosen} data-autofocus />
      )}
      {!chosen && (
        <TextInput
          label="Project name"
          description="The name at the top of its drystone.yaml."
          value={newProject}
          onChange={setNewProject}
          error={nameProblem(project)}
          data-autofocus
          {...NAME_FIELD}
        />
      )}
      <TextInput
        label="Stack name"
        description="Such as dev, staging or prod."
        value={name}
        onChange={setName}
        error={nameProblem(stack)}
        {...NAME_FIELD}
      />
      <Radio.Group label="Kind" description="This cannot be changed later." value={kind} onChange={setKind}>
        <Column gap="xs" mt="xs">
          <Radio value="sandbox" label="Sandbox" description="For practice. The cloud is emulated." />
          <Radio
            value="real"
            label="Real"
            description="It makes real infrastructure, and each change needs approval."
          />
        </Column>
      </Radio.Group>
      <Problem error={make.error} />
      <Button type="submit" loading={make.isPending}>
        Make the stack
      </Button>
    </Form>
  );
}

/** Nothing for someone who may make no stack. */
export function NewStack({ projects }: { readonly projects: readonly Project[] }): ReactNode {
  const [isOpen, { open, close }] = useDisclosure();
  const mayAddProject = useMe().allowed.includes('create-stack');
  const names = projects.filter(({ allowed }) => allowed.includes('create-stack')).map(({ name }) => name);
  if (!mayAddProject && names.length === 0) return null;
  return (
    <>
      <Button variant="default" leftSection={<Plus size={16} />} onClick={open}>
        New stack
      </Button>
      <Modal opened={isOpen} onClose={close} title="New stack">
        <StackForm projects={names} mayAddProject={mayAddProject} />
      </Modal>
    </>
  );
}
