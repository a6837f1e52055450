import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Static, TObject, TProperties, TSchema } from 'typebox';
import type { Actor } from '../access/actor.js';
import type { Action } from '../access/roles.js';
import type { Server } from '../server.js';

/**
 * Who may call a route. An action is checked on the `project` and `stack` in its path, or on the server if it has
 * neither. With `signed-in`, the route itself shows each caller only what they may see.
 */
export type Access = 'public' | 'signed-in' | Action;

export interface Call<Params, Query, Body> {
  readonly server: Server;
  readonly actor: Actor;
  readonly params: Params;
  readonly query: Query;
  readonly body: Body;
  readonly request: FastifyRequest;
  readonly reply: FastifyReply;
}

interface RouteSpec<P extends TProperties, Q extends TProperties, B extends TSchema, R extends TSchema> {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly url: string;
  readonly summary: string;
  readonly access: Access;
  readonly params?: P;
  readonly query?: Q;
  readonly body?: B;
  /** The body's media type, if it is not JSON. */
  readonly accepts?: string;
  /** Leaves `request.body` as the bytes that were sent, whatever their type, so that a signature can be checked. */
  readonly rawBody?: boolean;
  /** In bytes. 1 MB if left out. */
  readonly bodyLimit?: number;
  /** Only what this lists is sent. */
  readonly response: R;
  /** The answer's media type, if it is not JSON. */
  readonly produces?: string;
  handle(call: Call<Static<TObject<P>>, Static<TObject<Q>>, Static<B>>): Promise<Static<R>>;
}

export interface Route extends Omit<RouteSpec<TProperties, TProperties, TSchema, TSchema>, 'handle'> {
  handle(call: Call<unknown, unknown, unknown>): Promise<unknown>;
}

/** Gives the handler the types of the schemas beside it. */
export function route<P extends TProperties, Q extends TProperties, B extends TSchema, R extends TSchema>(
  spec: RouteSpec<P, Q, B, R>,
): Route {
  return spec as Route;
}
