export type ServiceName = 'bigquery' | 'storage';

export interface ApiRequest {
  readonly service: ServiceName;
  readonly method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** Its steps, not yet encoded. */
  readonly path: readonly string[];
  readonly query?: Readonly<Record<string, string>>;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: unknown;
  /** What it is about, for messages: `the dataset "sales"`. */
  readonly what: string;
}
