// POST / puts an order on the queue, the queue has it stored, and GET /ID reads it. Lambda provides the AWS SDK.
import { randomUUID } from 'node:crypto';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { SQS } from '@aws-sdk/client-sqs';

const { TABLE, QUEUE_URL } = process.env;
const dynamodb = new DynamoDB();
const sqs = new SQS();

const reply = (statusCode, body) => ({
  statusCode,
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(body),
});

async function accept({ body = '', isBase64Encoded }) {
  const order = { id: randomUUID(), text: isBase64Encoded ? Buffer.from(body, 'base64').toString() : body };
  await sqs.sendMessage({ QueueUrl: QUEUE_URL, MessageBody: JSON.stringify(order) });
  return reply(202, { id: order.id });
}

async function store({ body }) {
  const { id, text } = JSON.parse(body);
  await dynamodb.putItem({ TableName: TABLE, Item: { id: { S: id }, text: { S: text } } });
}

async function show(id) {
  if (!id) return reply(200, { usage: 'POST an order here, then GET /ID' });
  const { Item } = await dynamodb.getItem({ TableName: TABLE, Key: { id: { S: id } } });
  return Item ? reply(200, { id, text: Item.text.S }) : reply(404, { error: 'There is no such order' });
}

export async function handler(event) {
  if (event.Records) return Promise.all(event.Records.map(store));
  return event.requestContext.http.method === 'POST' ? accept(event) : show(event.rawPath.slice(1));
}
