import { Button, Text, Textarea } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Comment } from '../../server/runs/decision-routes.js';
import { api } from '../api/client.js';
import { useAction, useAll } from '../api/queries.js';
import { useDraft } from '../shared/draft.js';
import { Form } from '../shared/form.js';
import { Section } from '../shared/page.js';
import { Loaded, Problem } from '../shared/states.js';
import { RelativeTime } from '../shared/time.js';

export function Comments({ url, mayWrite }: { readonly url: string; readonly mayWrite: boolean }): ReactNode {
  const comments = useAll<Comment>(`${url}/comments`, { refetchInterval: 10_000 });
  const [text, setText, discard] = useDraft(`comment ${url}`, '');
  const add = useAction(() => api.post(`${url}/comments`, { text: text.trim() }), { inline: true, onSuccess: discard });
  return (
    <Section title="Comments">
      <Loaded query={comments} empty={!mayWrite && <Text c="dimmed">Nobody has commented.</Text>}>
        {(items) =>
          items.toReversed().map((comment, index) => (
            <article key={index}>
              <Text size="sm" c="dimmed">
                <b>{comment.author}</b>, <RelativeTime time={comment.created} />
              </Text>
              <Text className="written">{comment.text}</Text>
            </article>
          ))
        }
      </Loaded>
      {mayWrite && (
        <Form onSubmit={() => add.mutate()}>
          <Textarea
            aria-label="Your comment"
            placeholder="Ask a question, or add what others should know"
            rows={2}
            maxLength={10_000}
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
          <Problem error={add.error} />
          <Button type="submit" variant="default" w="fit-content" disabled={!text.trim()} loading={add.isPending}>
            Add the comment
          </Button>
        </Form>
      )}
    </Section>
  );
}
