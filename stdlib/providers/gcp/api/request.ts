export type ServiceName = 'bigquery' | 'storage';

/** What a call does, as far as retries and messages need to know. */
export interface Operation {
  readonly service: ServiceName;
  readonly method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** What it is about, for messages: `the dataset "sales"`. */
  readonly what: string;
}

/** A listing, a create or a patch, in the form of Google's REST reference. */
export interface RestRequest extends Operation {
  /** The segments after the API's version, not yet encoded. */
  readonly path: readonly string[];
  readonly query?: Readonly<Record<string, string>>;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: object;
}
