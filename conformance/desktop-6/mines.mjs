// Plays GNOME Mines from its picture, in which the colour of a square gives its number.
const COVERED = 0xbabdb6;
const MINE = 0x888a85;
const NUMBERS = [0xdededc, 0xddfac3, 0xecedbf, 0xeddab4, 0xedc38a, 0xf7a1a2, 0xfea785, 0xff7d60, 0xff323c];

export const BOARDS = {
  small: { width: 8, height: 8, mines: 10, button: [382, 190] },
  medium: { width: 16, height: 16, mines: 40, button: [652, 190] },
  large: { width: 30, height: 16, mines: 99, button: [382, 460] },
};

/** The pointer ends away from the board, since a square under it has another colour. */
const clicks = (points) => [...points.flatMap(([x, y]) => [`press ${x} ${y}`, `release ${x} ${y}`]), 'move 2 300'];
const range = (length) => Array.from({ length }, (_, n) => n);

/** A point near the corner of each square, clear of its digit, once a whole covered board shows. */
function findSquares({ colour, count }, { width, height }) {
  const starts = (length, isOn) => range(length).filter((n) => n > 0 && isOn(n) && !isOn(n - 1));
  const isCovered = (each) => each === COVERED;
  const xs = starts(1024, (x) => count([x, 60, 1, 540], isCovered) > 100);
  const ys = starts(600, (y) => y > 60 && count([0, y, 1024, 1], isCovered) > 100);
  if (xs.length !== width || ys.length !== height) return undefined;
  const points = ys.flatMap((y) => xs.map((x) => [x + 2, y + 2]));
  return points.every((point) => isCovered(colour(...point))) && points;
}

function around(square, { width, height }) {
  const [x, y] = [square % width, Math.floor(square / width)];
  const near = [-1, 0, 1].flatMap((dy) => [-1, 0, 1].map((dx) => [x + dx, y + dy]));
  return near.filter(([a, b]) => a >= 0 && a < width && b >= 0 && b < height).map(([a, b]) => b * width + a);
}

/** The squares that are safe by one number or by two together, or else the least risky one. */
function choose(colours, board) {
  const [mines, safe] = [new Set(), new Set()];
  const isOpen = (square) => colours[square] !== COVERED;
  let clues = [];
  for (let known = -1; known < mines.size + safe.size; ) {
    known = mines.size + safe.size;
    clues = range(colours.length)
      .filter(isOpen)
      .map((square) => {
        const covered = around(square, board).filter((each) => !isOpen(each) && !safe.has(each));
        const squares = covered.filter((each) => !mines.has(each));
        return { squares, left: NUMBERS.indexOf(colours[square]) - (covered.length - squares.length) };
      })
      .filter(({ squares }) => squares.length > 0);
    for (const a of [...clues, { squares: [], left: 0 }]) {
      for (const b of [...clues, { squares: [], left: 0 }]) {
        const onlyA = a.squares.filter((each) => !b.squares.includes(each));
        if (a.left - b.left !== onlyA.length) continue;
        for (const square of onlyA) mines.add(square);
        for (const square of b.squares) if (!a.squares.includes(square)) safe.add(square);
      }
    }
  }
  if (safe.size > 0) return [...safe];
  const unknown = range(colours.length).filter((square) => !isOpen(square) && !mines.has(square));
  function risk(square) {
    const shares = clues.filter(({ squares }) => squares.includes(square)).map((a) => a.left / a.squares.length);
    return shares.length > 0 ? Math.max(...shares) : (board.mines - mines.size) / unknown.length;
  }
  return unknown.toSorted((a, b) => risk(a) - risk(b)).slice(0, 1);
}

async function playOnce({ act, until }, board, points) {
  let chosen = [Math.floor(board.height / 2) * board.width + board.width / 2];
  for (;;) {
    await act(...clicks(chosen.map((square) => points[square])));
    const colours = await until(({ colour }) => {
      const now = points.map((point) => colour(...point));
      if (now.includes(MINE)) return 'lost';
      if (now.filter((each) => NUMBERS.includes(each)).length === now.length - board.mines) return 'won';
      const isWhole = now.every((each) => each === COVERED || NUMBERS.includes(each));
      return isWhole && chosen.every((square) => now[square] !== COVERED) && now;
    });
    if (typeof colours === 'string') return colours;
    chosen = choose(colours, board);
  }
}

export async function clearBoard(seat, board) {
  const { act, until, tap, pass } = seat;
  const showsBoard = ({ count }) => count([0, 60, 860, 540], (each) => [COVERED, ...NUMBERS].includes(each)) > 20_000;
  for (let result; result !== 'won'; ) {
    await until(
      (picture) => !showsBoard(picture) && picture.colour(272, 280) !== picture.colour(20, 280),
      () => tap('Escape', 'Control_L+n').then(() => pass(0.2)),
    );
    await act(...clicks([board.button]));
    const points = await until((picture) => findSquares(picture, board));
    result = await playOnce(seat, board, points);
  }
}
