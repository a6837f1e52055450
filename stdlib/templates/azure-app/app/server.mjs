import { createServer } from 'node:http';

// The database is in DB_HOST, DB_PORT, DB_NAME, DB_USER and DB_PASSWORD. Connect to it with TLS.
createServer((request, response) => {
  response.setHeader('content-type', 'text/plain; charset=utf-8');
  response.end('Hello from Azure\n');
}).listen(process.env.PORT ?? 8080);
