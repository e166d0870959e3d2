// Where the gallery's files are, from the root of a site or of `play`.
export const GALLERY = 'gallery/index.html';
export const GALLERY_ASSETS = 'assets/';

export const practicePath = (game: string) => `gallery/${game}.html`;
export const gameScriptPath = (game: string) => `${GALLERY_ASSETS}games/${game}.js`;

/** The way back to the root from any page of the gallery. */
export const GALLERY_ROOT = '../';
