export const WIDTH = 640;
export const HEIGHT = 480;
export const TICKS_PER_SECOND = 60;

/** Every game plays below a bar of this height, which holds its title, its status and the clock. */
export const TOP = 32;

/** A colour is 0xRRGGBB. These are the ones that several games share. */
export const BLACK = 0x10121c;
export const NIGHT = 0x1b2038;
export const SLATE = 0x39426a;
export const GREY = 0x8f9bb8;
export const WHITE = 0xf6f4ec;
export const RED = 0xe63946;
export const ORANGE = 0xf58a2e;
export const YELLOW = 0xffd23f;
export const GREEN = 0x4cc46a;
export const TEAL = 0x2ec4c0;
export const BLUE = 0x3a7bea;
export const PURPLE = 0x9b5de5;
export const PINK = 0xf583b8;
