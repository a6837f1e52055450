/** The form with its live plan, for someone who may change the settings. */
import { Alert, Anchor, Button, Stack, Text } from '@mantine/core';
import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import { useEffect, type ReactNode } from 'react';
import { Link } from 'wouter';
import { fieldOf } from '../../core/value.js';
import type { ProgramOutline } from '../../jobs/protocol.js';
import type { Run } from '../../server/runs/schemas.js';
import type { SettingsVersion } from '../../server/settings/routes.js';
import type { Settings } from '../../server/settings/settings.js';
import type { Stack as StackInfo } from '../../server/stacks/schemas.js';
import { runAddress, stackApi } from '../addresses.js';
import { queryClient, useApi } from '../api/queries.js';
import { confirm } from '../shared/confirm.js';
import { notify } from '../shared/notices.js';
import { Section } from '../shared/page.js';
import { Loading } from '../shared/states.js';
import { Ask } from './ask.js';
import { Conflict, conflictOf } from './conflict.js';
import {
  isFaulty,
  settingsEditOf,
  settingsOf,
  useEdits,
  withEdit,
  type Edit,
  type Edits,
  type Setting,
} from './edits.js';
import { atField, LivePanel, LiveSummary, verdictOf } from './live-panel.js';
import { SettingsForm } from './settings-form.js';
import { SettingsHistory } from './settings-history.js';
import { useLivePlan } from './use-live-plan.js';

interface EditorProps {
  readonly stack: StackInfo;
  readonly outline: ProgramOutline | undefined;
  readonly settings: Settings;
  readonly versions: UseInfiniteQueryResult<SettingsVersion[]>;
}

const NO_OUTLINE: ProgramOutline = { config: {}, values: {} };

const editsOf = (settings: readonly Setting[], change: (edit: Edit) => Edit): Edits =>
  Object.fromEntries(settings.flatMap(({ name, edit }) => (edit ? [[name, change(edit)]] : [])));

/** The edits that lead back to an earlier version. The form does not have its secrets, so those stay. */
function backTo({ values }: SettingsVersion, settings: readonly Setting[], edits: Edits, version: number): Edits {
  const plain = settings.filter(({ name, secret }) => !secret && !fieldOf(values, name)?.secret);
  return {
    ...edits,
    ...Object.fromEntries(plain.map(({ name }) => [name, { value: fieldOf(values, name)?.value, version }])),
  };
}

/** Edits stay in the form until their run has saved them, so a run that is declined or out of date loses nothing. */
function useCarrier(url: string, edits: Edits, setEdits: (edits: Edits) => void): Run | undefined {
  const number = Math.max(0, ...Object.values(edits).map(({ run = 0 }) => run));
  const { data: run } = useApi<Run>(`${url}/runs/${number}`, { enabled: number > 0, refetchInterval: 10_000 });
  const isSaved = run !== undefined && (run.status === 'applying' || run.result !== undefined);
  useEffect(() => {
    if (isSaved) setEdits(Object.fromEntries(Object.entries(edits).filter(([, edit]) => edit.run !== number)));
  });
  return isSaved ? undefined : run;
}

function Carrier({ run }: { readonly run: Run }): ReactNode {
  const link = (
    <Anchor component={Link} href={runAddress(run)} inherit>
      Open run {run.number}
    </Anchor>
  );
  return run.ended ? (
    <Alert color="yellow" title={`Run ${run.number} did not deploy your changes`}>
      {run.reason} Your changes are still in the form. {link}
    </Alert>
  ) : (
    <Alert color="blue" title={`You have asked for these changes in run ${run.number}`}>
      {run.reason} {link}
    </Alert>
  );
}

export function Editor({ stack, outline, settings, versions }: EditorProps): ReactNode {
  const url = stackApi({ project: stack.project, stack: stack.name });
  const [edits, setEdits] = useEdits(`settings ${url}`);
  const all = settingsOf(outline ?? NO_OUTLINE, settings, edits);
  const edited = all.filter(({ edit }) => edit);
  const edit = settingsEditOf(all);
  const live = useLivePlan(`${url}/live`, edit);
  const carrier = useCarrier(url, edits, setEdits);

  // A finished plan may have brought another outline.
  const { latest, finished } = live;
  const news = [latest?.revision, latest?.hasOutline, finished?.revision, finished?.started].join();
  useEffect(() => void queryClient.invalidateQueries(), [news]);

  const found = (live.isCurrent && latest?.result?.diagnostics) || [];
  const errors = Object.fromEntries(found.map(atField).filter((error) => error !== undefined));
  const verdict = verdictOf(live, edited.some(isFaulty) || Object.keys(errors).length > 0);
  const history = versions.data ?? [];
  const isAsked = carrier && !carrier.ended && edited.every((one) => one.edit?.run === carrier.number);
  const obstacle = edited.some((one) => conflictOf(one, history))
    ? 'First choose between your change and the other one, in the form.'
    : (history[0]?.version ?? 0) !== settings.version
      ? 'Looking for changes by others…'
      : isAsked
        ? `Run ${carrier.number} has these changes already.`
        : edited.some(isFaulty)
          ? 'First correct the marked settings.'
          : undefined;

  function below(setting: Setting): ReactNode {
    const theirs = conflictOf(setting, history);
    const choose = (chosen: Edit | undefined) => (): void => setEdits(withEdit(edits, setting.name, chosen));
    return (
      theirs && (
        <Conflict
          setting={setting}
          theirs={theirs}
          keepMine={choose({ ...setting.edit, version: theirs.version })}
          takeTheirs={choose(undefined)}
        />
      )
    );
  }
  function restore(version: SettingsVersion): void {
    const apply = (): void => {
      setEdits(backTo(version, all, edits, settings.version));
      notify(
        `The form has the values of version ${version.version}${all.some(({ secret }) => secret) ? ', apart from secrets' : ''}. Nothing is deployed yet`,
      );
      scrollTo(0, 0);
    };
    if (edited.length === 0) return apply();
    confirm({
      title: 'Replace your changes?',
      text: 'The values of that version take the place of what you have typed.',
      action: 'Replace them',
      onConfirm: apply,
    });
  }
  const undoAll = (): void =>
    confirm({
      title: 'Undo all your changes?',
      text: 'What you have typed in this form will be lost.',
      action: 'Undo all',
      onConfirm: () => setEdits({}),
    });

  return (
    <Stack gap="lg">
      {carrier && <Carrier run={carrier} />}
      <div className="settings-columns">
        <div>
          <Section title="Settings">
            {outline ? (
              <SettingsForm
                outline={outline}
                settings={settings}
                edits={edits}
                onChange={setEdits}
                open={stack.allowed.includes('deploy') ? undefined : stack.order?.fields}
                errors={errors}
                below={below}
              />
            ) : verdict.kind === 'busy' ? (
              <Loading label="Reading the program…" />
            ) : (
              <Text c="dimmed" size="sm">
                The form appears once the server has read this stack's program.
              </Text>
            )}
            {edited.length > 1 && (
              <Button variant="default" size="xs" w="fit-content" onClick={undoAll}>
                Undo all changes
              </Button>
            )}
          </Section>
          {outline && <LiveSummary live={live} verdict={verdict} />}
        </div>
        <LivePanel live={live} verdict={verdict}>
          <Ask
            stack={stack}
            live={live}
            verdict={verdict}
            edit={{ ...edit, version: settings.version }}
            obstacle={obstacle}
            onAsked={({ number }) => setEdits(editsOf(edited, (one) => ({ ...one, run: number })))}
          />
        </LivePanel>
      </div>
      <SettingsHistory query={versions} restore={restore} />
    </Stack>
  );
}
