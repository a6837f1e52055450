import type { Diagnostic } from '../../core/diagnostic.js';
import { reveal, secret, type Json, type JsonObject } from '../../core/value.js';
import type { Answer, RealObject } from '../../plugin/provider-contract.js';
import { validationErrors } from './drop-invalid.js';
import { NO_RELATIONS, selectInputs, type Relations, type Selection } from './minimal-inputs.js';
import { extractMark } from './ownership-marks.js';
import { catchFailure, redactProblems } from '../catch-failure.js';
import type { ProviderClient } from './provider-client.js';
import { realObjectOf, resourceType, upgrade, type Stored } from './stored-object.js';
import { fromStateJson } from './values/codec.js';
import { toTyped } from './values/to-typed.js';

/** One entry of a resource's `instances` in a version 4 state file, with the resource's type. */
export interface StateInstance {
  readonly type: string;
  readonly schema_version?: number | undefined;
  /** Read the file with `parseExactJson`, or large numbers are rounded. */
  readonly attributes: JsonObject;
  /** In base64. */
  readonly private?: string | undefined;
  readonly identity?: Json | undefined;
  readonly identity_schema_version?: number | undefined;
  readonly relations?: Relations | undefined;
  /** The attributes are a view, as programs read it, in which any may be left out. */
  readonly isView?: boolean | undefined;
}

export interface Adopted extends Omit<Selection, 'inputs'> {
  readonly object: RealObject;
  /**
   * What the provider finds wrong with `properties`. For example, a state file never holds a required
   * write-only value.
   */
  readonly warnings: readonly Diagnostic[];
}

/** Describes an object from Terraform's state without reading it. `fallbackId` is for a type that has no id. */
export function adoptInstance(
  client: ProviderClient,
  instance: StateInstance,
  fallbackId: string,
): Promise<Answer<Adopted>> {
  const { type: name, schema_version: schemaVersion = 0, attributes: given, identity } = instance;
  // Until they have been read by their schema, any of the attributes may be a secret.
  return catchFailure([client.config, secret(given)], async () => {
    const type = resourceType(client, name);
    const attributes = instance.isView ? (toTyped(type.shape, given) as JsonObject) : given;
    const written: Stored = {
      schemaVersion,
      state: attributes,
      private: instance.private,
      identity: identity ? { version: instance.identity_schema_version ?? 0, data: identity } : undefined,
    };
    // Some upgrades need the provider's settings, so one that can wait is left to the first plan.
    const canWait = !client.configured && schemaVersion === type.version;
    const current = canWait
      ? { ...written, state: fromStateJson(type.shape, attributes) }
      : await upgrade(type, written);
    const { stored, ownership } = extractMark(current);
    const { relations = NO_RELATIONS } = instance;
    const older = schemaVersion < type.version ? attributes : undefined;
    const { inputs, ...selection } = await selectInputs(type, stored, relations, older);
    const refused = redactProblems(await validationErrors(type, reveal(selection.properties)), [inputs]);
    const object = realObjectOf(type, stored, { inputs, fallbackId, ownership });
    return {
      ...selection,
      object,
      warnings: refused.map((problem) => ({ ...problem, severity: 'warning' as const })),
    };
  });
}
