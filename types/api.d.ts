// The API's types by route, such as `Reply<"GET /tasks/{task}">`. `make test-js` generates
// `paths` from the server's OpenAPI description.

import type { paths } from "../build/openapi.js";
import type { Undescribed } from "./undescribed.js";

type Method = "get" | "put" | "post" | "patch" | "delete";
type Json<T> = { content: { "application/json": T } };

type Operations = {
  [P in keyof paths]: {
    [M in Method]: P extends `/api${infer Path}`
      ? paths[P][M] extends { responses: object }
        ? { route: `${Uppercase<M>} ${Path}`; operation: paths[P][M] }
        : never
      : never;
  }[Method];
}[keyof paths];
type ByRoute = { [O in Operations as O["route"]]: O["operation"] };

/** A reply holds every field, also those with defaults, which the description calls optional. */
type Complete<T, Name> = unknown extends T
  ? T
  : T extends unknown[]
    ? { [I in keyof T]: Complete<T[I], Name> }
    : T extends object
      ? string extends keyof T
        ? unknown extends T[keyof T]
          ? Name extends keyof Undescribed
            ? Undescribed[Name]
            : T
          : Record<string, Complete<T[keyof T], Name>>
        : { [K in keyof T]-?: Complete<T[K], K> }
      : T;

/** The compiler reports unknown fields only in a literal. This finds them in a variable too. */
type Only<Given, Allowed> = [Allowed] extends [Blob]
  ? Given
  : Given & Record<Exclude<keyof Given, keyof Allowed>, never>;

/** A part of a call, which a route has no use for, may have, or needs. */
type Part<Name extends string, Allowed, Given = Allowed> = [Allowed] extends [undefined]
  ? { [N in Name]?: never }
  : undefined extends Allowed
    ? { [N in Name]?: Only<Given, NonNullable<Allowed>> }
    : { [N in Name]: Only<Given, Allowed> };

type Call<R extends Route, Body, Asked> = Part<"path", ByRoute[R]["parameters"]["path"]> &
  Part<"query", Query<R>, Asked> &
  Part<"body", Sent<R>, Body> &
  Pick<RequestInit, "signal" | "keepalive">;

declare global {
  type Route = keyof ByRoute;

  type Reply<R extends Route> = ByRoute[R]["responses"] extends { 200: Json<infer T> }
    ? Complete<T, R>
    : never;

  /** The reply to a request that was refused. */
  type Refusal =
    ByRoute["PUT /tasks/{task}"]["responses"]["4XX"] extends Json<infer T>
      ? Complete<T, never>
      : never;

  /** A request's body. */
  type Sent<R extends Route> = ByRoute[R] extends { requestBody: Json<infer T> }
    ? T
    : ByRoute[R]["requestBody"] extends undefined
      ? undefined
      : Blob;

  type Query<R extends Route> = ByRoute[R]["parameters"]["query"];

  /** What follows the route in a call of `api`, which is optional where the route needs nothing. */
  type CallArguments<R extends Route, Body, Asked> =
    object extends Call<R, Sent<R>, Query<R>>
      ? [call?: Call<R, Body, Asked>]
      : [call: Call<R, Body, Asked>];
}
