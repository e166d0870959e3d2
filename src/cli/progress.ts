/** A bar on standard error where that is a terminal, and nothing elsewhere. */
export async function progressBar(unit: string) {
  if (!process.stderr.isTTY) return { update() {}, clear() {} };
  const { SingleBar, Presets } = (await import('cli-progress')).default;
  const options = {
    format: `{bar} {value}/{total} ${unit}`,
    clearOnComplete: true,
    linewrap: true,
    gracefulExit: false,
  };
  const bar = new SingleBar(options, Presets.shades_classic);
  return {
    update(done: number, total: number) {
      if (!bar.isActive) return bar.start(total, done);
      bar.setTotal(total);
      bar.update(done);
    },
    /** Takes the bar off the screen, until the next update. */
    clear: () => bar.stop(),
  };
}
