// Runs on the schedule in drystone.yaml. Lambda provides the AWS SDK.
import { S3 } from '@aws-sdk/client-s3';

const s3 = new S3();

export async function handler() {
  const now = new Date().toISOString();
  const key = `reports/${now.slice(0, 10)}.txt`;
  await s3.putObject({ Bucket: process.env.BUCKET, Key: key, Body: `The job ran at ${now}.\n` });
  return { key };
}
