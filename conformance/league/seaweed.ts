import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CreateBucketCommand, S3Client } from '@aws-sdk/client-s3';
import { onTestFinished } from 'vitest';
import { start, tempDir, until } from '../../tests/support/cli.js';
import { freePort } from '../../tests/support/redis.js';
import { condaBin } from '../support.js';

const [accessKey, secretKey] = ['league', 'not-a-secret'];

/** Starts conda-forge's SeaweedFS on loopback with one bucket, until the test ends. `restart` kills it first. */
export async function startSeaweed() {
  const home = tempDir();
  const identity = { name: 'league', credentials: [{ accessKey, secretKey }], actions: ['Admin'] };
  writeFileSync(join(home, 's3.json'), JSON.stringify({ identities: [identity] }));
  const services = ['master', 'volume', 'filer', 's3'].flatMap((name) => [`${name}.port`, `${name}.port.grpc`]);
  const ports = new Set();
  while (ports.size < services.length) ports.add(await freePort());
  const portOf = Object.fromEntries([...ports].map((port, at) => [services[at], port]));
  const args = [
    ...['server', '-s3', '-dir=.', '-s3.config=s3.json', '-ip=127.0.0.1', '-ip.bind=127.0.0.1'],
    ...['-master.telemetry=false', '-s3.port.iceberg=0', '-filer.localSocket=filer.sock', '-s3.localSocket=s3.sock'],
    ...['-master.volumeSizeLimitMB=64', '-volume.max=30', '-volume.minFreeSpace=0'],
    ...Object.entries(portOf).map(([flag, port]) => `-${flag}=${port}`),
  ];
  const launch = () => start(join(condaBin('seaweedfs'), 'weed'), args, { cwd: home });
  let server = launch();
  function kill() {
    server.child.kill('SIGKILL');
    return server.done;
  }
  onTestFinished(kill);

  const endpoint = `http://127.0.0.1:${portOf['s3.port']}`;
  const credentials = { accessKeyId: accessKey, secretAccessKey: secretKey };
  const client = new S3Client({ endpoint, credentials, region: 'us-east-1', forcePathStyle: true });
  await until(() => client.send(new CreateBucketCommand({ Bucket: 'runs' })).catch(() => false), 'SeaweedFS');
  return {
    client,
    urlOf: (prefix) => `s3://runs/${prefix}?endpoint=${endpoint}`,
    env: { AWS_ACCESS_KEY_ID: accessKey, AWS_SECRET_ACCESS_KEY: secretKey },
    async restart() {
      await kill();
      server = launch();
    },
  };
}
