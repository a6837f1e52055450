import { createRequire } from 'node:module';
import type jsonata from 'jsonata';

let loaded: typeof jsonata | undefined;

/** Parsing is synchronous and most programs hold only plain paths, so JSONata is required on first need. */
export function loadJsonata(): typeof jsonata {
  loaded ??= createRequire(import.meta.url)('jsonata') as typeof jsonata;
  return loaded;
}

/** Calls one of JSONata's own functions, with no check of its arguments or its result. */
export type Original = (name: string, ...args: unknown[]) => unknown;

/** What JSONata throws. It is no `Error`, and `position` is the end of a token. */
export interface JsonataFault {
  readonly code: string;
  readonly message?: string;
  readonly position?: number;
  readonly value?: unknown;
  readonly index?: number;
  readonly type?: string;
}

export function isJsonataFault(thrown: unknown): thrown is JsonataFault {
  return !(thrown instanceof Error) && typeof (thrown as Partial<JsonataFault> | undefined)?.code === 'string';
}

/** A node of JSONata's tree. Its own typings leave out half of these fields. */
export interface RawNode {
  readonly type: string;
  readonly value?: unknown;
  readonly position?: number;
  readonly steps?: readonly RawNode[];
  readonly stages?: readonly RawNode[];
  readonly predicate?: readonly RawNode[];
  readonly expr?: RawNode;
  readonly group?: RawNode;
  readonly focus?: string;
  readonly index?: string;
  readonly keepArray?: boolean;
  readonly keepSingletonArray?: boolean;
  readonly lhs?: RawNode | readonly (readonly [RawNode, RawNode])[];
  readonly rhs?: RawNode;
  readonly expression?: RawNode;
  readonly expressions?: readonly RawNode[];
  readonly parts?: readonly (string | { readonly expression: RawNode })[];
  readonly terms?: readonly { readonly expression: RawNode; readonly descending: boolean }[];
  readonly condition?: RawNode;
  readonly then?: RawNode;
  readonly else?: RawNode;
  readonly procedure?: RawNode;
  readonly arguments?: readonly RawNode[];
  readonly body?: RawNode;
  readonly thunk?: boolean;
  readonly pattern?: RawNode;
  readonly update?: RawNode;
  readonly delete?: RawNode;
}
