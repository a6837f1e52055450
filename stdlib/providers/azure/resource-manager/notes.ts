/** What a plan says about a change. */
import type { Json, JsonObject } from '../../../../src/plugin/index.js';
import { shapeOf, type ArmType, type Shape } from './catalog.js';
import { deletesNothing, isBlind } from './known-types.js';
import { isObject } from '../../is-object.js';

export type Outputs = JsonObject & {
  readonly apiVersion?: string;
  readonly provisioned?: boolean;
  readonly dropsTags?: boolean;
};

/** An object keeps the version that it was last written with, until its type names another. */
export function versionOf(type: ArmType, outputs: Partial<Outputs>): string {
  return type.pinned ?? outputs.apiVersion ?? type.version;
}

/** It looks only where such a field can be, since reading an unknown or secret value would cost the plan its notes. */
function droppedFields(value: Json | undefined, shape: Shape, path: string): string[] {
  return Object.keys(isObject(value) ? value : {}).flatMap((key) => {
    const inner = shape.at(key);
    if (inner.dropped) return [path + key];
    const isWorthReading = key === 'properties' || Object.values(inner.properties ?? {}).some(({ dropped }) => dropped);
    return isWorthReading ? droppedFields((value as JsonObject)[key], inner, `${path}${key}.`) : [];
  });
}

function versionNotes(type: ArmType, inputs: JsonObject, version: string): string[] {
  const [newest] = type.versions;
  if (!type.versions.includes(version))
    return [`API version ${version} is not shipped with Drystone, so the properties are sent unchecked`];
  if (version !== newest)
    return [`it stays on API version ${version}. For newer properties, add @${newest} to its type`];
  const dropped = type.versions.length > 1 ? droppedFields(inputs, shapeOf(type), '') : [];
  return dropped.map((path) => `API version ${version} no longer has ${path}. Add an earlier @VERSION to its type`);
}

export function notesOn(type: ArmType, inputs: JsonObject, outputs: Partial<Outputs>): string[] {
  const isNew = outputs.apiVersion === undefined;
  return [
    ...versionNotes(type, inputs, versionOf(type, outputs)),
    ...(outputs.provisioned === false ? ['Azure reports that its last change failed, so it is sent again'] : []),
    ...(isNew && deletesNothing(type)
      ? ['these settings always exist. They are changed now, and a delete leaves them as they are']
      : []),
    ...(isBlind(type) ? ['Azure cannot read this type, so what is there is overwritten unseen'] : []),
  ];
}
