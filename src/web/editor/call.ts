import {
  type Answer,
  CALL_PATH,
  type Calls,
  type Given,
  type RecordingInfo,
  type Refusal,
  UPLOAD_PATH,
} from './protocol.js';

class CallError extends Error {
  constructor(readonly refusal: Refusal) {
    super(refusal.message);
  }
}

const STOPPED: Refusal = {
  message: 'The editor does not answer.',
  hint: 'If it was stopped, run `tickproof rubric edit` again. It goes on from the last saved draft.',
};

export const refusalOf = (error: unknown): Refusal =>
  error instanceof CallError ? error.refusal : { message: String(error) };

async function post(path: string, type: string, body: BodyInit, signal?: AbortSignal) {
  const response = await fetch(path, { method: 'POST', headers: { 'content-type': type }, body, signal }).catch(
    () => null,
  );
  // A later editor on the same port has another token, and refuses in plain text.
  if (!response?.headers.get('content-type')?.includes('json')) throw new CallError(STOPPED);
  const answer = await response.json();
  if (!response.ok) throw new CallError(answer);
  return answer;
}

export function call<Name extends keyof Calls>(
  name: Name,
  given: Given<Name>,
  signal?: AbortSignal,
): Promise<Answer<Name>> {
  return post(CALL_PATH + name, 'application/json', JSON.stringify(given), signal);
}

const REMEMBERED = 200;
const remembered = new Map<string, Promise<unknown>>();

/** For a call whose answer never changes, and which several parts of the page make. */
export function callOnce<Name extends keyof Calls>(name: Name, given: Given<Name>): Promise<Answer<Name>> {
  const key = JSON.stringify([name, given]);
  const answer = remembered.get(key) ?? call(name, given);
  answer.catch(() => remembered.delete(key));
  remembered.delete(key);
  remembered.set(key, answer);
  const [oldest = ''] = remembered.keys();
  if (remembered.size > REMEMBERED) remembered.delete(oldest);
  return answer as Promise<Answer<Name>>;
}

export function upload(file: File): Promise<RecordingInfo> {
  return post(`${UPLOAD_PATH}?${new URLSearchParams({ name: file.name })}`, 'application/octet-stream', file);
}
