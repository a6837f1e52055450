import { isError } from '../../core/diagnostic.js';
import { reveal, secret, type Json, type JsonObject, type Mapping } from '../../core/value.js';
import type { Answer, Problems, RealObject } from '../../plugin/provider-contract.js';
import { claimOf } from './claim-of.js';
import { holdsData } from './known-types.js';
import { minimalInputs, problemsWith } from './minimal-inputs.js';
import { answer, redactProblems, type Session } from './session.js';
import { realObjectOf, resourceType, upgrade, type Stored } from './stored-object.js';
import { fromStateJson } from './values/codec.js';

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
}

export interface Adopted {
  readonly object: RealObject;
  /** For the YAML, and the same as `object.inputs`. What the schema calls sensitive is marked secret. */
  readonly properties: Mapping;
  /** What the provider still misses in `properties`, such as a write-only value, which no state holds. */
  readonly warnings: Problems;
  /** These two belong in the object's record. */
  readonly holdsData: boolean;
  readonly claim: ReturnType<typeof claimOf>;
}

/** Describes an object from Terraform's state without reading it. `fallbackId` is for a type that has no id. */
export function adoptInstance(session: Session, instance: StateInstance, fallbackId: string): Promise<Answer<Adopted>> {
  const { type: name, schema_version: schemaVersion = 0, attributes, identity } = instance;
  // Until they have been read by their schema, any of the attributes may be a secret.
  return answer([session.config, secret(attributes)], async () => {
    const type = resourceType(session, name);
    const written: Stored = {
      schemaVersion,
      state: attributes,
      private: instance.private,
      identity: identity ? { version: instance.identity_schema_version ?? 0, data: identity } : undefined,
    };
    // Some upgrades need the provider's settings, so one that can wait is left to the first plan.
    const canWait = !session.configured && schemaVersion === type.version;
    const stored = canWait
      ? { ...written, state: fromStateJson(type.shape, attributes) }
      : await upgrade(type, written);
    const inputs = await minimalInputs(type, stored);
    const refused = redactProblems((await problemsWith(type, reveal(inputs))).filter(isError), [inputs]);
    const object = realObjectOf(type, stored, { inputs, fallbackId });
    return {
      object,
      properties: inputs,
      warnings: refused.map((problem) => ({ ...problem, severity: 'warning' as const })),
      holdsData: holdsData(name, inputs),
      claim: claimOf(name, inputs, session.launch.dir),
    };
  });
}
