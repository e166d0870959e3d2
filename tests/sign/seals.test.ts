import { generateKeyPairSync, sign } from 'node:crypto';
import { existsSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { digestOf } from '../../src/model/digest.js';
import { EvidenceError } from '../../src/model/errors.js';
import { generateKey, loadKey } from '../../src/sign/keys.js';
import { makeSeal, openSeal } from '../../src/sign/seal.js';
import { readTrust } from '../../src/sign/trust.js';
import { tempDir, tickproof } from '../support/cli.js';
import { copyOf, editText, filesIn, KEY, OTHER_KEY, readJson, recordRun } from '../support/runs.js';
import { unzipped } from '../support/zips.js';

const seal = makeSeal('run', [['a?>~', digestOf('a')]], { started: ['é'] }, KEY);
const changed = (change) => {
  const envelope = JSON.parse(seal);
  change(envelope, envelope.signatures[0]);
  return () => openSeal(JSON.stringify(envelope), ['run'], 'x.seal.json');
};

let run: string;
beforeAll(async () => {
  run = await recordRun({ games: ['lamps'] });
});

describe('a seal', () => {
  test('is read in either base64 alphabet, with unknown fields and no key id', () => {
    const opened = changed((envelope, signature) => {
      envelope.payload = Buffer.from(envelope.payload, 'base64').toString('base64url');
      envelope.signatures = [{ sig: Buffer.from(signature.sig, 'base64').toString('base64url'), extra: 1 }];
      envelope.note = 'ignored';
    })();
    expect(opened).toEqual(openSeal(seal, ['run'], 'x'));
  });

  test('is read without the fields of its statement that are unknown, which its signature still covers', () => {
    const plain = makeSeal('submission', [['a', digestOf('a')]], { agent: { name: 'me' } }, KEY);
    const envelope = JSON.parse(plain);
    const statement = JSON.parse(atob(envelope.payload));
    const [subject] = statement.subject;
    for (const part of [statement, subject, subject.digest, statement.predicate, statement.predicate.agent])
      part.later = 'x';
    const payload = JSON.stringify(statement);
    envelope.payload = btoa(payload);
    const open = () => openSeal(JSON.stringify(envelope), ['submission'], 'x');
    expect(open).toThrow('signature is wrong');
    const signed = Buffer.from(`DSSEv1 28 ${envelope.payloadType} ${payload.length} ${payload}`);
    envelope.signatures[0].sig = Buffer.from(KEY.sign(signed)).toString('base64');
    expect(open()).toEqual({ ...openSeal(plain, ['submission'], 'x'), digest: digestOf(payload) });
  });

  test('of one kind cannot stand in for another', () => {
    expect(() => openSeal(seal, ['sheet'], 'x')).toThrow('not a seal of the kind "sheet"');
  });

  test('is refused with a character that base64 does not have, or with the signature of another key', () => {
    expect(changed((envelope) => Object.assign(envelope, { payload: `!${envelope.payload}` }))).toThrow('not base64');
    const other = JSON.parse(makeSeal('run', [], {}, OTHER_KEY)).signatures;
    expect(changed((envelope) => Object.assign(envelope, { signatures: other }))).toThrow('signature is wrong');
  });

  test("is refused when the group's order is added to its signature", () => {
    const malleated = changed((_, signature) => {
      const bytes = Buffer.from(signature.sig, 'base64');
      const s =
        BigInt(`0x${Buffer.from(bytes.subarray(32)).reverse().toString('hex')}`) +
        2n ** 252n +
        27742317777372353535851937790883648493n;
      Buffer.from(s.toString(16).padStart(64, '0'), 'hex').reverse().copy(bytes, 32);
      signature.sig = bytes.toString('base64');
    });
    expect(malleated).toThrow('signature is wrong');
  });

  test('with any one byte changed is refused, or says exactly what it said', () => {
    const property = fc.property(fc.nat(seal.length - 1), fc.nat(255), (at, byte) => {
      let opened: unknown;
      try {
        opened = openSeal(Buffer.from(seal).fill(byte, at, at + 1), ['run'], 'x');
      } catch (error) {
        return void expect(error).toBeInstanceOf(EvidenceError);
      }
      expect(opened).toEqual(openSeal(seal, ['run'], 'x'));
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe('keys', () => {
  // Ed25519 has no randomness, so this holds the built tweetnacl, which the build has edited, to OpenSSL.
  test('a signature is the one that node:crypto makes, whatever was signed before', () => {
    const file = join(tempDir(), 'key');
    for (let length = 0; length < 300; length += 10) {
      const { privateKey } = generateKeyPairSync('ed25519');
      writeFileSync(file, privateKey.export({ type: 'pkcs8', format: 'pem' }));
      const message = Buffer.alloc(length, length);
      expect(Buffer.from(loadKey(file).sign(message))).toEqual(sign(null, message, privateKey));
    }
  });

  test('keygen writes a pair, the private half for its owner alone, and never replaces one', async () => {
    const file = join(tempDir(), 'clé privée');
    expect((await tickproof(['keygen', '--out', file])).stdout).toMatch(/Fingerprint +SHA256:/);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(readFileSync(`${file}.pub`, 'utf8')).toContain(loadKey(file).publicKey);
    const before = readFileSync(file);
    expect((await tickproof(['keygen', '--out', file])).code).toBe(2);
    expect(readFileSync(file)).toEqual(before);
  });

  test("without --key, the user's own is made on first use and kept", async () => {
    const config = tempDir();
    const sign = (out) => tickproof(['sign', run, '--out', join(config, out)], { env: { XDG_CONFIG_HOME: config } });
    expect((await sign('a.zip')).stderr).toContain('Made a signing key');
    expect((await sign('b.zip')).stderr).toBe('');
    expect([
      statSync(join(config, 'tickproof')).mode & 0o777,
      statSync(join(config, 'tickproof/key.pem')).mode & 0o777,
    ]).toEqual([0o700, 0o600]);
  });

  test('a key as Windows saves it is the same key, and a wrong one is named for what it is', () => {
    const file = join(tempDir(), 'key');
    const load = (text) => {
      writeFileSync(file, text);
      return loadKey(file);
    };
    const pem = { type: 'pkcs8', format: 'pem' } as const;
    const { privateKey, publicKey } = generateKeyPairSync('ed25519');
    const text = privateKey.export(pem) as string;
    expect(load(`\ufeff${text.replaceAll('\n', '\r\n')}`).publicKey).toBe(load(text).publicKey);
    expect(() => load(publicKey.export({ type: 'spki', format: 'pem' }))).toThrow('is a public key');
    expect(() => load(privateKey.export({ ...pem, cipher: 'aes-128-cbc', passphrase: 'x' }))).toThrow('passphrase');
    expect(() => load(generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export(pem))).toThrow(
      'not Ed25519',
    );
  });

  test('trust add lists a key, adds roles to it, and refuses a private key', async () => {
    const cwd = tempDir();
    generateKey(join(cwd, 'k'));
    const add = (key, role) =>
      tickproof(['trust', 'add', key, '--name', 'lab', '--role', role, '--to', 'trust.json'], { cwd });
    expect((await add('k', 'recorder')).stderr).toContain('k is a private key');
    expect(existsSync(join(cwd, 'trust.json'))).toBe(false);
    await add('k.pub', 'recorder');
    await add('k.pub', 'verifier');
    expect(readTrust(join(cwd, 'trust.json')).keys).toMatchObject([
      { name: 'lab', publicKey: loadKey(join(cwd, 'k')).publicKey, roles: ['recorder', 'verifier'] },
    ]);
  });
});

describe('sign', () => {
  test('the same run and key give the same bundle, which leaves out a key that lies in the run', async () => {
    const cwd = tempDir();
    const copy = copyOf(run);
    utimesSync(join(copy, 'run.json'), 1, 1);
    generateKey(join(copy, 'lamps-0/key.pem'));
    const key = ['--key', join(copy, 'lamps-0/key.pem')];
    await tickproof(['sign', run, '--out', 'a.zip', ...key], { cwd, env: { TZ: 'America/Lima' } });
    const { stderr } = await tickproof(['sign', copy, '--out', 'b.zip', ...key], { cwd, env: { TZ: 'Asia/Tokyo' } });
    expect(stderr).toContain('Left out, since they are not evidence: lamps-0/key.pem');
    expect(readFileSync(join(cwd, 'b.zip'))).toEqual(readFileSync(join(cwd, 'a.zip')));
    expect((await unzipped(join(cwd, 'b.zip'))).map(({ name }) => name)).toEqual([
      ...filesIn(run),
      'submission.seal.json',
    ]);
  });

  test('a run whose seals do not hold is not signed', async () => {
    const [cwd, spoilt] = [tempDir(), copyOf(run)];
    editText(join(spoilt, 'lamps-0/inputs.txt'), (text) => text.slice(1));
    const { code, stderr } = await tickproof(['sign', spoilt, '--out', 'a.zip'], { cwd });
    expect([code, stderr, filesIn(cwd)]).toEqual([2, expect.stringContaining('lamps-0/inputs.txt has changed'), []]);
  });

  test('verify --key seals every form of the sheet, and the same sheet without a key leaves the seals', async () => {
    const cwd = tempDir();
    generateKey(join(cwd, 'k'));
    await tickproof(['verify', run, '--key', 'k', '--out', 'out'], { cwd });
    const { subjects, predicate } = openSeal(readFileSync(join(cwd, 'out/sheet.seal.json')), ['sheet'], 'x');
    expect([...subjects]).toEqual(
      ['sheet.html', 'sheet.json', 'sheet.md'].map((name) => [name, digestOf(readFileSync(join(cwd, 'out', name)))]),
    );
    expect(predicate.host.node).toBe(process.versions.node);
    expect(readJson(join(cwd, 'out/sheet.sigstore.json')).dsseEnvelope).toEqual(
      readJson(join(cwd, 'out/sheet.seal.json')),
    );
    const seal = readJson(join(cwd, 'out/sheet.seal.json'));
    await tickproof(['verify', run, '--out', 'out'], { cwd });
    expect(readJson(join(cwd, 'out/sheet.seal.json'))).toEqual(seal);
  });
});
