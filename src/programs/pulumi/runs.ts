/** A program is a function from answers to calls, so the record of a run serves whoever gives the same answers. */
import { EventEmitter, once } from 'node:events';
import type { Diagnostic } from '../../core/diagnostic.js';
import { Redactor } from '../../core/redaction.js';
import { sameValue, type Mapping } from '../../core/value.js';
import { toPulumi } from '../../pulumi/values.js';
import type { PulumiConfig } from './config.js';
import type { Call } from './process/call.js';
import { ProgramRun, type Ending } from './process/program-run.js';
import { commandFor, type Command } from './process/runtimes.js';
import type { Setting } from './project.js';

const sameAnswer = (a: Mapping, b: Mapping): boolean => sameValue(toPulumi(a), toPulumi(b));

/** The runs of one compilation. */
export class Runs {
  readonly setting: Setting;
  /** Knows the secrets that the program was given or has made. It marks them where the program has lost their mark. */
  readonly secrets: Redactor;
  readonly #runs: { readonly run: ProgramRun; readonly config: string }[] = [];
  readonly #printed = new Set<string>();
  readonly #invokes = new Map<string, number>();
  #command: Promise<Command> | undefined;

  constructor(setting: Setting) {
    this.setting = setting;
    this.secrets = new Redactor(setting.request.config);
  }

  /** The latest run that went to its end, and was given none but these answers to these calls. */
  finished(config: PulumiConfig, answers: ReadonlyMap<string, Mapping>): ProgramRun | undefined {
    const fits = (run: ProgramRun): boolean =>
      [...answers].every(([key, answer]) => sameAnswer(run.answers.get(key) ?? {}, answer));
    const text = config.variables.PULUMI_CONFIG;
    return this.#runs.findLast((one) => one.config === text && one.run.ending?.ok && fits(one.run))?.run;
  }

  /** Tells invokes apart in addresses, which their arguments cannot, since they may hold secrets. Every walk gets the same. */
  numberOf({ key }: Call): number {
    const number = this.#invokes.get(key) ?? this.#invokes.size + 1;
    this.#invokes.set(key, number);
    return number;
  }

  start(config: PulumiConfig): ProgramRun {
    const command = (): Promise<Command> => (this.#command ??= commandFor(this.setting));
    const run = new ProgramRun({ ...this.setting, command, config, secrets: this.secrets, print: (text) => this.#print(text) });
    this.#runs.push({ run, config: config.variables.PULUMI_CONFIG });
    return run;
  }

  /** Shows the lines that no earlier run has printed. */
  #print(text: string): void {
    const { host } = this.setting;
    const lines = host.redactor.redact(text).split(/\r?\n/);
    const fresh = lines.filter((line) => line.trim() && !this.#printed.has(line));
    for (const line of fresh) this.#printed.add(line);
    if (fresh.length > 0) host.print(fresh.join('\n'));
  }
}

/**
 * One pass through the program, from its first call to its end. It follows an earlier run for as long as its answers
 * are the same, and starts a process at the first one that is not.
 */
export class Pass {
  readonly #runs: Runs;
  readonly #config: PulumiConfig;
  readonly #answers = new Map<string, Mapping>();
  readonly #seen = new Set<string>();
  readonly #events = new EventEmitter();
  #run: ProgramRun;
  /** For an earlier run: the keys of its answers, last first, as far as they have not been given here. */
  #missing: string[] = [];
  #position = 0;
  #stopped: Ending | undefined;

  /** With `afresh`, it starts a process at once, since the answers will not be those of an earlier run. */
  constructor(runs: Runs, config: PulumiConfig, afresh = false) {
    this.#runs = runs;
    this.#config = config;
    this.#run = this.#follow(afresh);
  }

  answer(key: string, answer: Mapping): void {
    this.#answers.set(key, answer);
    const given = this.#run.answers.get(key);
    if (given && !this.#stopped && !sameAnswer(given, answer)) this.#run = this.#follow(false);
    else this.#run.answer(key, answer);
    this.#events.emit('change');
  }

  stop(problems: readonly Diagnostic[]): void {
    this.#stopped ??= { ok: false, problems };
    this.#run.stop(problems);
    this.#events.emit('change');
  }

  /** Waits for further calls, or for the end. Each call comes once, and after the answers that it may depend on. */
  async next(): Promise<Call[] | Ending> {
    for (;;) {
      if (this.#stopped) return this.#stopped;
      const calls = this.#freshCalls();
      if (calls.length > 0) return calls;
      if (this.#run.ending && this.#missing.length === 0) return this.#run.ending;
      await once(this.#events, 'change');
    }
  }

  #follow(afresh: boolean): ProgramRun {
    const earlier = afresh ? undefined : this.#runs.finished(this.#config, this.#answers);
    this.#missing = [...(earlier?.answers.keys() ?? [])].reverse();
    this.#position = 0;
    return earlier ?? this.#runs.start(this.#config).on('change', () => this.#events.emit('change'));
  }

  #freshCalls(): Call[] {
    const run = this.#run;
    while (this.#answers.has(this.#missing.at(-1) ?? '')) this.#missing.pop();
    const given = run.answers.size - this.#missing.length;
    const calls: Call[] = [];
    for (let one = run.calls[this.#position]; one && one.after <= given; one = run.calls[++this.#position]) {
      const answer = this.#answers.get(one.call.key);
      if (answer) run.answer(one.call.key, answer);
      if (!this.#seen.has(one.call.key)) calls.push(one.call);
      this.#seen.add(one.call.key);
    }
    return calls;
  }
}
