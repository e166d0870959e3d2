export { VERSION } from './model/home.js';
