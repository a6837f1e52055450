/** What a settings form calls. Each person has one live plan for each stack, and sees no other. */
import { randomUUID } from 'node:crypto';
import Type from 'typebox';
import type { Actor } from '../access/actor.js';
import { requireOpenSettings } from '../catalogue/orders.js';
import type { Tx } from '../database/tables.js';
import { found, invalid, Refusal } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Count, Done, Fields, IN_STACK, STACK_URL, Text } from '../http/schemas.js';
import { waitFor } from '../http/waiting.js';
import { Digest } from '../programs/sources.js';
import { changeQueue, QUEUE } from '../queue/jobs.js';
import { describeRun } from '../runs/describe-runs.js';
import { requestRun } from '../runs/request-run.js';
import { Run } from '../runs/schemas.js';
import type { Server } from '../server.js';
import { declaredSecrets, SETTINGS_EDIT, type SettingsEdit } from '../settings/settings.js';
import { findStack, lockStack, stackId, type StackRow } from '../stacks/stacks.js';
import { describeLive, LivePlan } from './describe-live.js';
import { removeLive } from './live-jobs.js';
import { draftOf, findLive, nextDraft, sealDraft, startJob, type LiveRow } from './live-plans.js';

const LIVE_URL = `${STACK_URL}/live`;
const MOST = { onServer: 50, ofOneEditor: 4 };
const SEEN_EVERY_MS = 20_000;

/** Two requests at one moment may both pass. The runners' own limit is exact. */
async function requireRoom(tx: Tx, { name }: Actor): Promise<void> {
  const running = await tx.selectFrom('live_plans').select('editor').where('job', 'is not', null).execute();
  if (running.filter(({ editor }) => editor === name).length >= MOST.ofOneEditor) {
    const hint = 'Close the settings of another stack.';
    throw new Refusal(429, 'too-many-live-plans', `you have ${MOST.ofOneEditor} live plans already`, hint);
  }
  if (running.length >= MOST.onServer) {
    const hint = 'Try again in a few minutes.';
    throw new Refusal(429, 'too-many-live-plans', `the server has ${MOST.onServer} live plans already`, hint);
  }
}

async function saveDraft(server: Server, tx: Tx, actor: Actor, stack: StackRow, edit: SettingsEdit): Promise<LiveRow> {
  const id = (await findLive(tx, stack.id, actor))?.id ?? randomUUID();
  const now = server.now();
  const draft = { draft: randomUUID(), sealed: sealDraft(server, id, edit), edited: now, seen: now };
  return tx
    .insertInto('live_plans')
    .values({ id, stack: stack.id, editor: actor.name, started: now, program: '', ...draft })
    .onConflict((existing) => existing.column('id').doUpdateSet(draft))
    .returningAll()
    .executeTakeFirstOrThrow();
}

export const LIVE_ROUTES: readonly Route[] = [
  route({
    method: 'PUT',
    url: LIVE_URL,
    summary: "Replace the caller's draft of the stack's settings, and plan it. The settings stay as they are",
    access: 'change-settings',
    params: IN_STACK,
    body: Fields({
      set: SETTINGS_EDIT.set,
      remove: SETTINGS_EDIT.remove,
      restart: Type.Optional(Type.Boolean({ description: 'Fetch the program and read the real resources again' })),
    }),
    response: Fields({ draft: Type.String() }),
    async handle({ server, actor, params, body: { restart, ...edit } }) {
      const empty = Object.entries(edit.set ?? {}).find(([, { value }]) => value === undefined);
      if (empty) throw invalid(`${JSON.stringify(empty[0])} has no value`, 'Give it one, or leave it out.');
      const { draft, starts } = await server.change(async (tx) => {
        const stack = await lockStack(tx, params);
        await requireOpenSettings(tx, actor, stack, edit);
        const marked = await declaredSecrets(tx, stack.id);
        const live = await saveDraft(server, tx, actor, stack, { ...edit, set: marked(edit.set ?? {}) });
        if (live.job === null) await requireRoom(tx, actor);
        const isNew = live.job === null || restart === true;
        if (isNew) await startJob(server, tx, actor, stack, live);
        return { draft: live.draft, starts: isNew };
      });
      if (starts) server.signals.notify(QUEUE);
      server.signals.notify(stackId(params));
      return { draft };
    },
  }),
  route({
    method: 'GET',
    url: LIVE_URL,
    summary: "Get the plan of the caller's draft. It ends two minutes after the last such call",
    access: 'change-settings',
    params: IN_STACK,
    query: {
      after: Type.Optional(Type.String({ maxLength: 300, description: 'Wait for a plan with another tag than this' })),
      waitSeconds: Type.Optional(Type.Number({ minimum: 0, maximum: 60 })),
    },
    response: Fields({ live: Type.Optional(LivePlan) }),
    async handle({ server, actor, params, query: { after, waitSeconds = 0 }, reply }) {
      const { db } = server;
      async function look(): Promise<LivePlan | undefined> {
        const row = found(await findLive(db, stackId(params), actor), `live plan of yours for ${stackId(params)}`);
        const seen = server.now();
        if (row.seen < seen - SEEN_EVERY_MS) {
          await server.change((tx) => tx.updateTable('live_plans').set({ seen }).where('id', '=', row.id).execute());
        }
        return describeLive(server, db, actor, await findStack(db, params), row, after);
      }
      const live = await (waitSeconds === 0
        ? look()
        : server.signals.until(stackId(params), waitFor(server, reply, waitSeconds), look));
      return live ? { live } : {};
    },
  }),
  route({
    method: 'DELETE',
    url: LIVE_URL,
    summary: "End the caller's live plan, and forget the draft",
    access: 'change-settings',
    params: IN_STACK,
    query: { draft: Type.Optional(Type.String({ maxLength: 100, description: 'Only if this is the newest draft' })) },
    response: Done,
    handle: ({ server, actor, params, query }) =>
      changeQueue(server, params, async (tx, stack) => {
        const live = await findLive(tx, stack.id, actor);
        if (live && (query.draft ?? live.draft) === live.draft) await removeLive(tx, live);
        return {};
      }),
  }),
  route({
    method: 'POST',
    url: `${LIVE_URL}/run`,
    summary: 'Ask for an up of exactly this live plan. The run carries the draft, and is outdated if its plan differs',
    access: 'change-settings',
    params: IN_STACK,
    body: Fields({
      draft: Text(100),
      digest: Digest,
      /** The version of the settings that the form showed. */
      version: Type.Optional(Count),
      message: Type.Optional(Text()),
    }),
    response: Run,
    handle: ({ server, actor, params, body: { draft, digest, version, message = '' } }) =>
      changeQueue(server, params, async (tx, stack) => {
        const live = await findLive(tx, stack.id, actor);
        const shown = live?.draft === draft ? await describeLive(server, tx, actor, stack, live) : undefined;
        if (!live || shown?.result?.digest !== digest) {
          const hint = 'Nothing was asked for. Look at the new plan, then ask again.';
          throw new Refusal(409, 'plan-outdated', 'the plan has changed since you saw it', hint);
        }
        const edit = draftOf(server, live);
        const isEdited = Object.keys(edit.set ?? {}).length + (edit.remove?.length ?? 0) > 0;
        const run = await requestRun(server, tx, actor, stack, {
          work: { operation: 'up' },
          ...(isEdited && { settings: { ...edit, ...(version !== undefined && { version }) } }),
          shown: { digest, seed: nextDraft(live, stack).seed },
          message,
        });
        return describeRun(server, tx, actor, await findStack(tx, params), run);
      }),
  }),
];
