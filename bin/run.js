export async function run(args) {
  const cli = await import('../dist/cli.js').catch((error) => {
    if (error.code !== 'ERR_MODULE_NOT_FOUND') throw error;
    console.error('tickproof: this checkout is not built yet. Run `npm ci` in it.');
    process.exit(2);
  });
  await cli.main(args);
}
