import type { Readable } from 'node:stream';
import {
  AbortMultipartUploadCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  ListMultipartUploadsCommand,
  paginateListObjectsV2,
  S3Client,
} from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import { messageOf, UsageError } from '../model/errors.js';
import { noSuchObject, type ObjectStore } from './objects.js';

const TIMEOUTS = { connectionTimeout: 5000, socketTimeout: 30_000 };
const LINK_SECONDS = 24 * 3600;
/** An upload may have 10,000 parts, so this allows 156 GiB. */
const PART_BYTES = 16 * 1024 * 1024;

function parseAddress(address: string) {
  const url = URL.canParse(address) ? new URL(address) : null;
  const { endpoint, region, ...others } = Object.fromEntries(url?.searchParams ?? []);
  const isPlain = url?.username === '' && url.password === '' && url.port === '' && Object.keys(others).length === 0;
  if (!isPlain || url.protocol !== 's3:' || url.host === '' || !/^https?:\/\//.test(endpoint ?? 'https://')) {
    throw new UsageError((option) => `${option('store')} takes s3://BUCKET[/PREFIX][?endpoint=URL&region=NAME].`);
  }
  const folder = decodeURIComponent(url.pathname).replace(/^\/+|\/+$/g, '');
  return { Bucket: url.host, root: folder && `${folder}/`, endpoint, region };
}

/** From the environment alone: the SDK's own search would also ask the network for them. */
function readCredentials() {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey, AWS_SESSION_TOKEN } = process.env;
  if (accessKeyId && secretAccessKey) return { accessKeyId, secretAccessKey, sessionToken: AWS_SESSION_TOKEN };
  throw new UsageError('An S3 store needs credentials.', { hint: 'Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.' });
}

/** The objects under a prefix of a bucket. @throws UsageError for a wrong address. Nothing is sent yet. */
export function s3Store(address: string): Required<ObjectStore> {
  const { Bucket, root, endpoint, region } = parseAddress(address);
  // The SDK would print this amid the log's lines of JSON.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const client = new S3Client({
    endpoint,
    region: region ?? process.env.AWS_REGION ?? 'us-east-1',
    credentials: readCredentials(),
    defaultsMode: 'standard',
    forcePathStyle: endpoint !== undefined,
    requestHandler: TIMEOUTS,
    // Many other servers of this protocol do not know the newer checksums.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
  });
  const named = (key: string) => ({ Bucket, Key: root + key });
  function failure(error: unknown): UsageError {
    const cause = (messageOf(error) || 'it did not answer').replace(/\.$/, '');
    return new UsageError(`Cannot use the bucket ${Bucket}: ${cause}.`, { code: 'unavailable', cause: error });
  }
  const fail = (error: unknown) => Promise.reject(failure(error));
  async function remove(key: string): Promise<void> {
    await client.send(new DeleteObjectCommand(named(key))).catch(fail);
  }

  return {
    async put(key, Body) {
      await new Upload({ client, params: { ...named(key), Body }, partSize: PART_BYTES, queueSize: 2 })
        .done()
        .catch(fail);
    },
    async get(key) {
      try {
        return (await client.send(new GetObjectCommand(named(key)))).Body as Readable;
      } catch (error) {
        throw (error as Error).name === 'NoSuchKey' ? noSuchObject(key) : failure(error);
      }
    },
    remove,
    async discard(key) {
      await remove(key);
      const { Uploads = [] } = await client
        .send(new ListMultipartUploadsCommand({ Bucket, Prefix: root + key }))
        .catch(fail);
      for (const { UploadId } of Uploads.filter(({ Key }) => Key === root + key))
        await client.send(new AbortMultipartUploadCommand({ ...named(key), UploadId })).catch(fail);
    },
    async *list(prefix) {
      try {
        for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket, Prefix: root + prefix }))
          for (const { Key = '' } of Contents) if (!Key.endsWith('/')) yield Key.slice(root.length);
      } catch (error) {
        throw failure(error);
      }
    },
    linkTo: (key) => getSignedUrl(client, new GetObjectCommand(named(key)), { expiresIn: LINK_SECONDS }),
  };
}
