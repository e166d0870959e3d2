// An agent shares the machine's network, and abstract Unix sockets belong to that. Landlock shuts them off and leaves
// the agent its own. Neither Node nor bubblewrap can make its system calls, and the Perl of a base system can.
import { existsSync } from 'node:fs';
import { tryProgram } from '../../system/programs.js';

const PERL = '/usr/bin/perl';

/** The first version of Landlock that can shut off each kind of Unix socket. */
export const SHUTS = { abstractSockets: 6, socketFiles: 9 };

// Its arguments are whether to shut socket files, the paths whose sockets stay open, `--` and a command. Once any
// right over files is handled, moving a file between folders is refused unless that is handled and granted too.
const RESTRICT = `
  my ($CREATE, $ADD_RULE, $RESTRICT, $O_PATH, $SCOPE_ABSTRACT) = (444, 445, 446, 010000000, 1);
  my ($REFER, $RESOLVE_UNIX) = (1 << 13, 1 << 16);
  my $shuts_files = shift;
  my $attributes = pack 'QQQ', $shuts_files ? $REFER | $RESOLVE_UNIX : 0, 0, $SCOPE_ABSTRACT;
  my $rules = syscall $CREATE, $attributes, length $attributes, 0;
  $rules >= 0 or die "Landlock: $!\\n";
  sub grant {
    my ($rights, $path) = @_;
    return unless $shuts_files;
    sysopen my $opened, $path, $O_PATH or die "$path: $!\\n";
    my $rule = pack 'Ql', $rights, fileno $opened;
    syscall($ADD_RULE, $rules, 1, $rule, 0) == 0 or die "Landlock: $!\\n";
  }
  grant $REFER, '/';
  while ((my $path = shift) ne '--') { grant $RESOLVE_UNIX, $path }
  syscall($RESTRICT, $rules, 0) == 0 or die "Landlock: $!\\n";
  exec { $ARGV[0] } @ARGV or die "$ARGV[0]: $!\\n";
`;

/** 0 where it is off, or cannot be used. */
export function landlockVersion(): number {
  if (!existsSync(PERL)) return 0;
  const { ok, said } = tryProgram(PERL, ['-e', 'print syscall 444, 0, 0, 1']);
  return ok ? Math.max(0, Number(said)) : 0;
}

/** What to put before a command, so that it reaches only its own Unix sockets and those at `paths`. */
export function underLandlock(version: number, paths: readonly string[]): string[] {
  return [PERL, '-e', RESTRICT, version >= SHUTS.socketFiles ? '1' : '0', ...paths, '--'];
}
