import type { DesktopRules } from '../../../model/desktop.js';
import type { InstalledPackage } from '../../../model/generated/episode.js';
import { tryProgram } from '../../../system/programs.js';

/** The version is null for one that Debian's package manager has not installed, and on any other system. */
export function installedPackages({ desktop }: DesktopRules): InstalledPackage[] {
  return Object.keys(desktop?.packages ?? {}).map((name) => {
    const { ok, said } = tryProgram('dpkg-query', ['--show', `--showformat=\${db:Status-Status} \${Version}\n`, name]);
    return { name, version: (ok && /^installed (\S{1,100})$/.exec(said)?.[1]) || null };
  });
}

/** What to add to the cause of a failed start. */
export function installAdvice(packages: readonly InstalledPackage[]): string {
  const missing = packages.filter(({ version }) => version === null).map(({ name }) => name);
  return missing.length > 0 ? ` Install it, with "apt install ${missing.join(' ')}" on Debian.` : '';
}
