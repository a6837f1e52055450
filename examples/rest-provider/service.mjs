// A small link shortener that keeps its links in memory. It stands in for a service of your own.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const links = new Map();

async function answer(request) {
  const slug = /^\/links\/([a-z0-9-]+)$/.exec(request.url)?.[1];
  if (!slug) return [404];
  if (request.method === 'POST' || request.method === 'PUT') {
    const link = await json(request);
    if (request.method === 'POST' && links.has(slug)) return [409];
    if (request.method === 'PUT' && !links.has(slug)) return [404];
    links.set(slug, { ...links.get(slug), ...link, shortUrl: `https://go.example.com/${slug}` });
  }
  if (!links.has(slug)) return [404];
  const link = links.get(slug);
  if (request.method === 'DELETE') links.delete(slug);
  return [200, link];
}

const server = createServer((request, response) => {
  answer(request)
    .catch(() => [400])
    .then(([status, body = {}]) => response.writeHead(status).end(JSON.stringify(body)))
    .catch(console.error);
});
server.listen(Number(process.argv[2] ?? 8750), '127.0.0.1', () => {
  console.log(`http://127.0.0.1:${server.address().port}`);
});
