export async function handler({ Records }) {
  for (const { body } of Records) console.log(`Job for ${process.env.BUCKET}: ${body}`);
}
