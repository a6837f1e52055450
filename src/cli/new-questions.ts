import { NAME_PATTERN } from '../core/address.js';
import { renderTemplates } from '../ui/render-lists.js';
import { askOnScreen } from './ask-on-screen.js';
import { interruptedError } from './command-error.js';
import type { Context } from './context.js';
import { say } from './say.js';
import { styleFor } from './style-for.js';

const QUESTION = 'Which template should the project start from?';

export async function askTemplate({ api, terminal, flags }: Context): Promise<string> {
  const { screen, stdin, stderr, signal } = terminal;
  const templates = api.listTemplates();
  if (screen) {
    const style = styleFor(stderr, terminal, flags);
    const chosen = await askOnScreen<string | undefined>(screen, signal, (views, answer) =>
      views.choiceView(QUESTION, templates, style, answer),
    );
    if (chosen === undefined) throw interruptedError();
    say(stderr, `Template: ${chosen}\n`);
    return chosen;
  }
  const first = templates[0]?.name ?? '';
  say(stderr, `${renderTemplates(templates)}\n`);
  const typed = await stdin.ask(`${QUESTION} [${first}] `);
  if (typed === undefined) throw interruptedError();
  return typed.trim() || first;
}

/** Returns undefined if the project should be named after its folder. */
export async function askProjectName({ terminal: { stdin, stderr } }: Context): Promise<string | undefined> {
  for (;;) {
    const name = (await stdin.ask("Name of the project (Enter takes the folder's name): "))?.trim();
    if (name === undefined) throw interruptedError();
    if (name === '' || NAME_PATTERN.test(name)) return name || undefined;
    say(stderr, 'A name starts with a letter and goes on with letters, digits, "-" and "_".\n');
  }
}
