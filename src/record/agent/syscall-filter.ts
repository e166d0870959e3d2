// A seccomp program in classic BPF, which bubblewrap loads just before the agent starts.

const ARCHITECTURES = {
  x64: { audit: 0xc000003e, socket: 41, socketpair: 53, keyring: [248, 249, 250] },
  arm64: { audit: 0xc00000b7, socket: 198, socketpair: 199, keyring: [217, 218, 219] },
};
export type Architecture = keyof typeof ARCHITECTURES;
export const isFilterable = (arch: string): arch is Architecture => Object.hasOwn(ARCHITECTURES, arch);

/** A ring makes sockets without the calls below. */
const IO_URING_SETUP = 425;
/** From here on are the x32 calls, which have numbers of their own. */
const X32_CALLS = 0x40000000;
const FAMILY = { unix: 1, inet: 2, inet6: 10, netlink: 16 };
const TYPE = { mask: 0xf, stream: 1, seqpacket: 5 };
/** Offsets in the kernel's `seccomp_data`. */
const FIELD = { call: 0, architecture: 4, firstArgument: 16, secondArgument: 24 };

type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, value: number];

const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const mask = (bits: number): Instruction => [0x54, 0, 0, bits];
const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
/** Fails the call with EPERM. */
const DENY: Instruction = [0x06, 0, 0, 0x00050001];
const when = (value: number, ...then: Instruction[]): Instruction[] => [[0x15, 0, then.length, value], ...then];
const unless = (value: number, then: Instruction): Instruction[] => [[0x15, 1, 0, value], then];
const from = (value: number, then: Instruction): Instruction[] => [[0x35, 0, 1, value], then];
const allowOnly = (values: number[]) => [...values.flatMap((value) => when(value, ALLOW)), DENY];

/** Leaves an agent the network, and shuts the kernel's keyring and every other kind of socket. */
export function syscallFilter(architecture: Architecture, allowUnixSockets: boolean): Buffer {
  const { audit, socket, socketpair, keyring } = ARCHITECTURES[architecture];
  const families = [FAMILY.inet, FAMILY.inet6, FAMILY.netlink, ...(allowUnixSockets ? [FAMILY.unix] : [])];
  // Pipes to child processes are pairs. A datagram pair could be pointed at any other socket.
  const pairs = [load(FIELD.secondArgument), mask(TYPE.mask), ...allowOnly([TYPE.stream, TYPE.seqpacket])];
  const program = [
    load(FIELD.architecture),
    ...unless(audit, DENY),
    load(FIELD.call),
    ...from(X32_CALLS, DENY),
    ...[IO_URING_SETUP, ...keyring].flatMap((call) => when(call, DENY)),
    ...when(socket, load(FIELD.firstArgument), ...allowOnly(families)),
    ...(allowUnixSockets ? [] : when(socketpair, ...pairs)),
    ALLOW,
  ];
  const bytes = Buffer.alloc(8 * program.length);
  for (const [at, [code, skipIfTrue, skipIfFalse, value]] of program.entries()) {
    bytes.writeUInt16LE(code, 8 * at);
    bytes.set([skipIfTrue, skipIfFalse], 8 * at + 2);
    bytes.writeUInt32LE(value, 8 * at + 4);
  }
  return bytes;
}
