import { BLACK, BLUE, GREEN, GREY, ORANGE, PINK, PURPLE, RED, WHITE, YELLOW } from '../screen.js';
import { type Shape, sprite } from '../shapes.js';

/** A letter for each everyday colour. */
export const PALETTE = {
  k: BLACK,
  w: WHITE,
  s: GREY,
  r: RED,
  o: ORANGE,
  y: YELLOW,
  g: GREEN,
  b: BLUE,
  v: PURPLE,
  p: PINK,
  n: 0x8a5a2e,
  t: 0xe0a070,
  d: 0x24713c,
};

/** Pixel art in the everyday colours. */
export function painted(art: string, scale: number): Shape {
  return sprite(art, scale, PALETTE);
}

const ART = {
  APPLE: '....ngg.. ....n.... .rrrnrrr. rrwrrrrrr rwrrrrrrr rrrrrrrrr rrrrrrrrr .rrrrrrr. ..rr.rr..',
  BELL: '....o.... ...yyy... ..ywyyy.. ..ywyyy.. ..yyyyy.. .yyyyyyy. .yyyyyyy. ooooooooo ....n....',
  BOAT: '....n.... ....nw... ...wnww.. ..wwnwww. .wwwnwwww ....n.... rrrrrrrrr .rrrrrrr. ..rrrrr..',
  BOOT: '.wwwww... .ooooo... .oooow... .ooooo... .oooow... .ooooooo. .oooooooo .oooooooo .nnn.nnnn',
  CANDLE: '....y.... ...yoy... ....o.... ...www... ...www... ...www... ...www... .s.www.s. .sssssss.',
  CROWN: '......... y...y...y y...y...y yy.yyy.yy yyyyyyyyy yryybyyry yyyyyyyyy ooooooooo .........',
  FLAG: 'sggggg... sgggggggg sggwwgggg sggwwgggg sgggggggg s.....ggg s........ s........ s........',
  HEART: '......... .ppp.ppp. ppwpppppp pwppppppp ppppppppp .ppppppp. ..ppppp.. ...ppp... ....p....',
  KEY: '......... ......... .sss..... ss.ss.... s...sssss ss.ss.s.s .sss..s.s ......... .........',
  MUG: '..w.w.... .w.w..... ......... bbbbbbb.. bwbbbbbbb bwbbbbb.b bbbbbbb.b bbbbbbbbb .bbbbb...',
  STAR: '....y.... ....y.... ...yyy... yyyyyyyyy .yyyyyyy. ..yyyyy.. ..yyyyy.. .yyy.yyy. .y.....y.',
  UMBRELLA: '....s.... ..vvvvv.. .vvwvvvv. vvwvvvvvv vvvvvvvvv ....s.... ....s.... ..s.s.... ..sss....',
};

export interface Thing {
  /** Its plural ends in a plain S. */
  name: string;
  shape: Shape;
}

/** Things that a player can name at a glance, 45 pixels square. They show best on a dark ground. */
export const THINGS: readonly Thing[] = Object.entries(ART).map(([name, art]) => ({ name, shape: painted(art, 5) }));
