import { readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ROOT, start, tempDir, until } from '../../tests/support/cli.js';
import { condaBin, writeCertificate } from '../support.js';

/** The guide's settings, with only its address, certificate and servers changed. */
function guideSettings(home, port, servers) {
  const guide = readFileSync(join(ROOT, 'docs/guides/league.md'), 'utf8');
  const [, settings] = /For nginx:\s+```text\n(.*?)```/s.exec(guide);
  const own = settings
    .replace('listen 443', `listen 127.0.0.1:${port}`)
    .replaceAll('/etc/ssl/league.example', home)
    .replace('server 127.0.0.1:8420;', servers.map((each) => `server 127.0.0.1:${each.port};`).join(' '));
  if (/443|8420/.test(own.replace(/:\d{5}\b/g, '').replaceAll(home, ''))) throw new Error('The guide has changed.');
  return own;
}

/** Starts conda-forge's nginx on loopback in front of a league's servers, until the test ends. Gives its certificate. */
export async function startNginx(port, servers) {
  const home = tempDir();
  const [key, certificate, pid] = ['privkey.pem', 'fullchain.pem', 'pid'].map((name) => join(home, name));
  writeCertificate(key, certificate);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'scgi', 'uwsgi'].map((use) => `${use}_temp_path ${use};`);
  const http = ['access_log off;', ...temporary, guideSettings(home, port, servers)].join('\n');
  const main = `daemon off; user ${userInfo().username}; pid ${pid}; error_log stderr notice; events {}`;
  writeFileSync(join(home, 'nginx.conf'), `${main} http { ${http} }`);

  const nginx = start(join(condaBin('nginx'), '../sbin/nginx'), ['-p', home, '-c', 'nginx.conf', '-e', 'stderr']);
  onTestFinished(async () => {
    nginx.child.kill();
    await nginx.done;
  });
  await until(() => {
    if (nginx.child.exitCode !== null) throw new Error(nginx.out.stderr);
    return nginx.out.stderr.includes('start worker process');
  }, 'nginx');
  return certificate;
}
