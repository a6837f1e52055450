/** The body of a delivery. Chat messages put what people wrote only into elements that show text as it is. */
import type { Json } from '../../core/value.js';
import { EVENTS, familyOf, isOfRun, type WebhookEvent } from './events.js';
import { scopeOf, type WebhookDefinition } from './webhooks.js';

/** Slack takes 3,000 characters in a block, and escaping makes up to five of one. */
const LONGEST_LINE = 500;
const CHANGES = ['create', 'update', 'replace', 'delete'];

const textOf = (value: Json | undefined): string =>
  typeof value === 'string' || typeof value === 'number' ? String(value) : '';
const labelled = (label: string, text: string | undefined): string => (text ? `${label}: ${text}` : '');

function headline({ type, data }: WebhookEvent): string {
  const { target, details } = data;
  const happened = EVENTS[type];
  if (!happened) return [type, target].filter(Boolean).join(' ');
  const subject = isOfRun(type) ? ['run', target, `(${textOf(details.operation)})`] : [familyOf(type), target];
  return [...subject, happened].filter(Boolean).join(' ');
}

function linesOf(event: WebhookEvent): string[] {
  const { actor, message, details } = event.data;
  const counts = (details.summary ?? {}) as Readonly<Record<string, number>>;
  const changes = CHANGES.filter((action) => counts[action]).map((action) => `${action} ${counts[action]}`);
  const lines = [
    labelled(scopeOf(event.data) || 'Drystone', headline(event)),
    labelled('Changes', changes.join(', ')),
    labelled('Resources that drifted', event.type === 'drift.found' ? textOf(details.count) : ''),
    labelled('Reason', textOf(details.why)),
    labelled('Message', message),
    labelled('Requested by', textOf(details.requester)),
    labelled('By', actor === details.requester || /^(runner|server):/.test(actor) ? '' : actor),
  ];
  // A line break in a user's text could pass for a line of the server's.
  const oneLine = (line: string): string => line.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, ' ');
  return lines.filter(Boolean).map((line) => Array.from(oneLine(line)).slice(0, LONGEST_LINE).join(''));
}

interface Link {
  readonly title: string;
  readonly url: string;
}

/** Where the console shows the event's subject. It holds only names that the server has checked. */
function linkOf({ type, data: { project, stack, target } }: WebhookEvent, origin: string): Link | undefined {
  if (familyOf(type) === 'schedule') return { title: 'Open the schedules', url: `${origin}/admin/schedules` };
  if (!isOfRun(type) || !target) return undefined;
  return { title: 'Open the run', url: `${origin}/projects/${project}/stacks/${stack}/runs/${target}` };
}

function slack(lines: readonly string[], link: Link | undefined): Json {
  const escaped = lines.map((line) => line.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'));
  const texts: Json[] = escaped.map((text) => ({ type: 'plain_text', text, emoji: false }));
  if (link) texts.push({ type: 'mrkdwn', text: `<${link.url}|${link.title}>`, verbatim: true });
  return {
    text: escaped[0] ?? '',
    mrkdwn: false,
    unfurl_links: false,
    blocks: texts.map((text) => ({ type: 'section', text })),
  };
}

function teams(lines: readonly string[], link: Link | undefined): Json {
  const body = lines.map((line, index) => ({
    type: 'RichTextBlock',
    // A text run has no Markdown, but it does read {{DATE(...)}}.
    inlines: [{ type: 'TextRun', text: line.replace(/\{(?=\{)/g, '{\u200b'), weight: index ? 'Default' : 'Bolder' }],
  }));
  const content = {
    type: 'AdaptiveCard',
    version: '1.2',
    body,
    actions: link ? [{ type: 'Action.OpenUrl', ...link }] : [],
  };
  return { type: 'message', attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content }] };
}

export function bodyOf(format: WebhookDefinition['format'], event: WebhookEvent, origin: string): string {
  return JSON.stringify(format === 'json' ? event : { slack, teams }[format](linesOf(event), linkOf(event, origin)));
}
