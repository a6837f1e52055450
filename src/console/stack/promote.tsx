import { Button, Checkbox, Text, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { listWords } from '../../core/spelling.js';
import { fieldOf } from '../../core/value.js';
import { escapeLine } from '../../ui/escape.js';
import { countOf } from '../../ui/phrases.js';
import { labelOf } from '../settings/rules.js';
import { useDraft } from '../shared/draft.js';
import { Form } from '../shared/form.js';
import { Problem } from '../shared/states.js';
import { nextStep, urlOf, useRequest } from './actions.js';
import { compare, heldBy, obstacleTo, shown, type Compared } from './differences.js';

/** Nothing is chosen at first, since many settings differ on purpose. The settings are saved when the run applies. */
export function Promote({ from, to }: { readonly from: Compared; readonly to: Compared }): ReactNode {
  const [source, target] = [from.stack.name, to.stack.name];
  const empty = { names: [] as string[], why: '' };
  const [draft, setDraft, discard] = useDraft(`promote ${source} ${urlOf(to.stack)}`, empty);
  const request = useRequest(to.stack, { inline: true, onSuccess: discard });
  const unknown = [from, to].find(({ outline }) => !outline);
  if (unknown)
    return <Text>The server has not read the files of {unknown.stack.name} yet. Preview that stack first.</Text>;
  if (!to.stack.allowed.includes('change-settings')) {
    return (
      <Text>Your role does not allow changes to {target}. Ask an administrator for the role requester there.</Text>
    );
  }
  const { differing, secret } = compare([from, to]);
  const chosen = differing.filter((name) => draft.names.includes(name) && !obstacleTo(name, from, to));
  const secrets = secret.length > 0 && (
    <Text size="sm" c="dimmed" className="written">
      Secrets are never promoted: {listWords(secret.map(labelOf))}. Set them in the Settings of {target}.
    </Text>
  );
  if (differing.length === 0) {
    return (
      <>
        <Text>
          There is nothing to promote: {target} has the same values as {source}.
        </Text>
        {secrets}
      </>
    );
  }

  function submit(): void {
    const entries = chosen.map((name) => [name, { value: heldBy(from, name).value }] as const);
    const set = Object.fromEntries(entries.filter(([, { value }]) => value !== undefined));
    request.mutate({
      work: { operation: 'up' },
      settings: { set, remove: chosen.filter((name) => !Object.hasOwn(set, name)), version: to.settings.version },
      message: [`Settings promoted from ${source}`, draft.why.trim()].filter(Boolean).join(': '),
    });
  }

  return (
    <Form onSubmit={submit}>
      {differing.map((name) => {
        const obstacle = obstacleTo(name, from, to);
        const isNew = !fieldOf(to.outline?.config ?? {}, name);
        const others = draft.names.filter((other) => other !== name);
        return (
          <Checkbox
            key={name}
            className="written"
            label={
              <>
                <b>{escapeLine(labelOf(name))}</b>{' '}
                <span className="monospace">
                  {shown(heldBy(to, name))} → {shown(heldBy(from, name))}
                </span>
              </>
            }
            description={obstacle ?? (isNew && `The last program of ${target} had no such setting.`)}
            disabled={obstacle !== undefined}
            checked={chosen.includes(name)}
            onChange={(event) => setDraft({ ...draft, names: event.target.checked ? [...others, name] : others })}
          />
        );
      })}
      {secrets}
      <TextInput
        label="Why? (optional)"
        maxLength={800}
        value={draft.why}
        onChange={(event) => setDraft({ ...draft, why: event.target.value })}
      />
      <Problem error={request.error} />
      <Button type="submit" w="fit-content" maw="100%" disabled={chosen.length === 0} loading={request.isPending}>
        {chosen.length > 0 ? `Promote ${countOf(chosen.length, 'setting')} to ${target}` : 'Choose what to promote'}
      </Button>
      <Text size="sm" c="dimmed">
        {nextStep(to.stack)}
      </Text>
    </Form>
  );
}
