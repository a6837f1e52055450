import Type from 'typebox';
import type { HeldValue, StackContext } from '../../cloud/team/protocol.js';
import { can } from '../access/actor.js';
import { audit } from '../audit/record.js';
import { resolveEnvironments, type Definition } from '../environments/environments.js';
import { route, type Route } from '../http/route.js';
import { Described, IN_STACK, STACK_URL } from '../http/schemas.js';
import { getsIdentity, identityOf } from '../identity/identity.js';
import { draftSettings, isNewReading, liveOfJob } from '../live/live-plans.js';
import { policiesFor } from '../policies/policies.js';
import { findStackOrNew } from '../stacks/stacks.js';
import { declaredSecrets, openSettings, readSettings } from './settings.js';
import { mapValues, type Values } from './values.js';

const hasPreviewVariables = ({ previewVariables = {} }: Definition): boolean =>
  Object.keys(previewVariables).length > 0;
const plainOnly = (values: Values): Values =>
  Object.fromEntries(Object.entries(values).filter(([, { secret }]) => !secret));

export const CONTEXT_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: `${STACK_URL}/context`,
    summary: "Get what a command adds to the stack's files: settings, environments and policies",
    access: 'read',
    params: IN_STACK,
    query: {
      environments: Type.Optional(
        Type.String({ maxLength: 2000, description: 'Those that the stack file names, with commas' }),
      ),
      secrets: Type.Optional(
        Type.Boolean({ description: "Give the values of secrets, if the caller may use the stack's key" }),
      ),
    },
    response: Described<StackContext>('Settings, config and variables by name, each with its value, secret and origin'),
    async handle({ server, actor, params, query }) {
      const { db } = server;
      const stack = await findStackOrNew(db, params);
      const proposed = actor.job?.settings;
      const live = actor.job && !proposed ? await liveOfJob(db, actor.job.id) : undefined;
      const settings = proposed
        ? openSettings(server, stack.id, proposed)
        : live
          ? await draftSettings(server, db, live)
          : (await readSettings(server, db, stack.id)).values;
      const names = [
        ...(query.environments?.split(',').filter(Boolean) ?? []),
        ...(JSON.parse(stack.environments) as string[]),
      ];
      const environments = await resolveEnvironments(server, db, params, names);

      const reveal = query.secrets === true && can(actor, 'use-key', params);
      const revealed = new Set<string>();
      const held = (values: Values | undefined, origin: string): Record<string, HeldValue> =>
        mapValues(values ?? {}, ({ value, secret = false }, name) => {
          if (secret && reveal) revealed.add(name);
          return { ...((!secret || reveal) && { value }), secret, origin };
        });
      const merged = (partOf: (definition: Definition) => Values | undefined): Record<string, HeldValue> =>
        Object.fromEntries(
          environments.flatMap(({ name, definition }) =>
            Object.entries(held(partOf(definition), `environment ${name}`)),
          ),
        );
      // Where approval is required, only the job of an approved run gets the identity that can change things.
      const applies = actor.job ? actor.job.applies : !stack.requires_approval;
      const readOnly = !applies && environments.some(({ definition }) => hasPreviewVariables(definition));
      const variables = stack.sandbox
        ? {}
        : {
            ...merged(({ variables = {} }) => (readOnly ? plainOnly(variables) : variables)),
            ...(readOnly && merged(({ previewVariables }) => previewVariables)),
          };
      const marked = await declaredSecrets(db, stack.id);
      const identities = environments.flatMap(({ definition }) => definition.identity ?? []);
      const context: StackContext = {
        revision: stack.revision,
        sandbox: stack.sandbox === 1,
        requiresApproval: stack.requires_approval === 1,
        ...(server.isDemo && { demo: true }),
        settings: held(settings, "the server's settings"),
        config: merged(({ config = {} }) => marked(config)),
        variables: variables as StackContext['variables'],
        ...(identities.length > 0 && getsIdentity(actor, stack) && { identity: identityOf(identities, applies) }),
        environments: environments.map(({ name, version }) => ({ name, version })),
        policies: await policiesFor(db, stack),
      };
      const subject = { ...params, details: { names: [...revealed] } };
      if (revealed.size === 0) return context;
      await server.change(async (tx) => {
        if (!live || (await isNewReading(tx, live, [...revealed])))
          await audit(server, tx, actor, 'secrets.read', subject);
      });
      return context;
    },
  }),
];
