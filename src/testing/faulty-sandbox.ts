import { createHash } from 'node:crypto';
import type { Json } from '../core/value.js';
import type { Emulator, SandboxStorage } from '../plugin/sandbox.js';
import { serveSandbox, type Fault, type ServedSandbox } from '../providers/serve-sandbox.js';

export type FaultKind = 'throttling' | 'lost-replies';

export interface FaultOptions {
  /** Injects faults into the sandbox's traffic, never two in a row. */
  readonly faults?: FaultKind | undefined;
  /** The share of requests that are hit. 0.3 if left out. */
  readonly faultRate?: number | undefined;
  /** The same seed hits the same requests. */
  readonly seed?: number | string | undefined;
}

export interface RecordedRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly body: string;
  /** The body, if it is JSON. */
  readonly json: Json | undefined;
  readonly status: number;
  readonly responseBody: string;
  readonly fault: Fault | undefined;
}

function parsed(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

/** An emulator on loopback that records its traffic, and injects faults into it. */
export class FaultySandbox {
  readonly requests: RecordedRequest[] = [];
  /** How many replies have been lost so far. */
  lostReplies = 0;
  /** While this is set, nothing is injected at random. */
  calm = false;
  /** Picks faults by hand, ahead of the random ones. */
  inject:
    | ((request: {
        readonly method: string;
        readonly url: URL;
        readonly headers: RecordedRequest['headers'];
      }) => Fault | undefined)
    | undefined;
  readonly #options: FaultOptions;
  #served: ServedSandbox | undefined;
  #draws = 0;
  #justHit = false;

  constructor(options: FaultOptions) {
    this.#options = options;
  }

  get url(): string | undefined {
    return this.#served?.url;
  }

  async start(emulator: Emulator, storage: SandboxStorage): Promise<void> {
    if (this.#options.faults === 'throttling' && !emulator.throttle) {
      throw new Error('Throttling cannot be injected, because the emulator has no "throttle"');
    }
    this.#served = await serveSandbox(emulator, storage, {
      fault: (request) => this.inject?.(request) ?? this.#draw(),
      observe: ({ method, url, headers, body: bytes }, { status, body: reply = '' }, fault) => {
        const body = Buffer.from(bytes).toString();
        const responseBody = Buffer.from(reply).toString();
        if (fault === 'lose-reply') this.lostReplies++;
        this.requests.push({ method, url, headers, body, json: parsed(body), status, responseBody, fault });
      },
    });
  }

  async close(): Promise<void> {
    await this.#served?.close();
  }

  #draw(): Fault | undefined {
    const { faults, faultRate = 0.3, seed = 1 } = this.#options;
    if (!faults || this.calm) return undefined;
    const chance = createHash('sha256').update(`${seed}/${this.#draws++}`).digest().readUInt32BE() / 2 ** 32;
    this.#justHit = !this.#justHit && chance < faultRate;
    if (!this.#justHit) return undefined;
    return faults === 'throttling' ? 'throttle' : 'lose-reply';
  }
}
