// Levels short enough for a script to finish. The games' own fonts, pictures and result screens are left as they are.

const shorts = (...values: number[]) => Buffer.from(Int16Array.from(values).buffer);
const longs = (...values: number[]) => Buffer.from(Int32Array.from(values).buffer);
const named = (name: string) => Buffer.from(name.padEnd(8, '\0'));

/** A Doom WAD whose first three maps are one room, in which every wall is an exit switch. */
export function doomRooms(): Buffer {
  const walls = [0, 1, 2, 3];
  const [EXIT_SWITCH, BLOCKING] = [11, 1];
  const room: Record<string, Buffer[]> = {
    THINGS: [shorts(64, 64, 0, 1, 7)],
    LINEDEFS: walls.map((n) => shorts(n, (n + 1) % 4, BLOCKING, EXIT_SWITCH, 0, n, -1)),
    SIDEDEFS: walls.flatMap(() => [shorts(0, 0), named('-'), named('-'), named('STARTAN3'), shorts(0)]),
    VERTEXES: [shorts(0, 0, 0, 128, 120, 128, 120, 0)],
    SEGS: walls.map((n) => shorts(n, (n + 1) % 4, 0x4000 * (1 - n), n, 0, 0)),
    SSECTORS: [shorts(4, 0)],
    NODES: [],
    SECTORS: [shorts(0, 128), named('FLOOR4_8'), named('CEIL3_5'), shorts(192, 0, 0)],
    REJECT: [Buffer.alloc(1)],
    BLOCKMAP: [shorts(-4, -4, 1, 2, 6, 6, 0, 0, 1, 2, 3, -1)],
  };
  const lumps = ['E1M1', 'E1M2', 'E1M3']
    .flatMap((map): [string, Buffer[]][] => [[map, []], ...Object.entries(room)])
    .map(([name, parts]) => ({ name, bytes: Buffer.concat(parts) }));
  let offset = 12;
  const directory = lumps.flatMap(({ name, bytes }) => {
    offset += bytes.length;
    return [longs(offset - bytes.length, bytes.length), named(name)];
  });
  const header = [Buffer.from('PWAD'), longs(lumps.length, offset)];
  return Buffer.concat([...header, ...lumps.map(({ bytes }) => bytes), ...directory]);
}

/** A Tile World set of two levels, with the exit so many steps to the right and water to the left. */
export function tileLevels(steps: number): Buffer {
  const [WATER, EXIT, PLAYER] = [0x03, 0x15, 0x6e];
  const top = Buffer.alloc(32 * 32);
  top.set([WATER, 0, PLAYER], 4 * 32 + 2);
  top.fill(EXIT, 4 * 32 + 4 + steps, 4 * 32 + 12);
  const layer = (tiles: Buffer) => [shorts(tiles.length), tiles];
  const field = (type: number, bytes: Buffer) => Buffer.from([type, bytes.length + 1, ...bytes, 0]);
  const levels = [1, 2].flatMap((n) => {
    const password = Buffer.from(`ABC${'DE'[n - 1]}`).map((letter) => letter ^ 0x99);
    const fields = Buffer.concat([field(3, Buffer.from(`WALK ${steps}`)), field(6, Buffer.from(password))]);
    const layers = [...layer(top), ...layer(Buffer.alloc(32 * 32))];
    const level = Buffer.concat([shorts(n, 100, 0, 1), ...layers, shorts(fields.length), fields]);
    return [shorts(level.length), level];
  });
  return Buffer.concat([longs(0x0002aaac), shorts(2), ...levels]);
}
