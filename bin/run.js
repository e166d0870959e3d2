// This folder is CommonJS, so that a command does not wait for Node to start its loader of modules.
const { existsSync } = require('node:fs');
const { join } = require('node:path');

exports.run = (args) => {
  if (!existsSync(join(__dirname, '../dist/program.cjs'))) {
    console.error('tickproof: this checkout is not built yet. Run `npm ci` in it.');
    process.exit(2);
  }
  require('../dist/load.cjs').loadModule('cli/main').main(args);
};
