/** The pieces that the routes' schemas share. */
import Type, {
  type TArray,
  type TObject,
  type TOptional,
  type TProperties,
  type TSchema,
  type TString,
  type TUnsafe,
} from 'typebox';
import type { Json } from '../../core/value.js';

const PAGE_SIZE = 100;

/** An object that refuses keys which it does not list. */
export function Fields<P extends TProperties>(properties: P): TObject<P> {
  return Type.Object(properties, { additionalProperties: false });
}

/** An object with any names as keys. */
export function Named<S extends TSchema>(values: S, key: TString = Text(200)): TUnsafe<Record<string, Type.Static<S>>> {
  return Type.Unsafe({ type: 'object', propertyNames: key, additionalProperties: values, maxProperties: 1000 });
}

/** An object whose form another page of the docs describes, such as a report. */
export function Described<T>(description: string): TUnsafe<T> {
  return Type.Unsafe<T>({ type: 'object', additionalProperties: true, description });
}

export const Text = (maxLength = 1000): TString => Type.String({ maxLength });
export const Name = Type.String({
  pattern: '^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$',
  description: 'Up to 100 letters, digits, ".", "-" and "_", starting with a letter or a digit',
});
export const AnyJson = Type.Unsafe<Json>({});
export const Time = Type.String({ format: 'date-time' });
export const Count = Type.Integer({ minimum: 0, maximum: 2 ** 31 - 1 });
export const Done = Fields({});
export const Mark = Type.String({
  pattern: '^[a-z0-9]{1,32}$',
  description: 'The ownership mark of the stack that manages this as code. An edit that leaves it out keeps it',
});
export const MARKED = { mark: Type.Optional(Mark) };
export const markOf = ({ mark }: { readonly mark?: string | null }): { mark?: string } => (mark ? { mark } : {});

export const IN_PROJECT = { project: Name };
export const IN_STACK = { project: Name, stack: Name };
export const PROJECT_URL = '/api/projects/:project';
export const STACK_URL = `${PROJECT_URL}/stacks/:stack`;

export const timeOf = (milliseconds: number): string => new Date(milliseconds).toISOString();

/** The query of a list. `after` takes the `next` of the page before. */
export const PAGING = {
  limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 1000, default: PAGE_SIZE })),
  after: Type.Optional(Text()),
};

export function Page<S extends TSchema>(item: S): TObject<{ items: TArray<S>; next: TOptional<TString> }> {
  return Fields({ items: Type.Array(item), next: Type.Optional(Type.String()) });
}

/** Reads one row more than the page holds, to know whether there is another page. */
export async function pageOf<Row>(
  query: { limit(count: number): { execute(): Promise<Row[]> } },
  { limit = PAGE_SIZE }: { readonly limit?: number },
  cursorOf: (row: Row) => string | number,
): Promise<{ items: Row[]; next?: string }> {
  const rows = await query.limit(limit + 1).execute();
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit), ...(last !== undefined && { next: String(cursorOf(last)) }) };
}

/** The cursor of a list that has the highest number first. */
export const numberBefore = (after: string | undefined): number =>
  /^\d{1,9}$/.test(after ?? '') ? Number(after) : 2 ** 31 - 1;
