import { useState } from 'preact/hooks';

const SAID_FOR_MS = 1500;

/** Copies what `text` gives, and says for a moment whether it could. */
export function CopyButton({ text, children }: { text(): string; children: string }) {
  const [said, say] = useState<string | null>(null);
  async function copy() {
    try {
      await navigator.clipboard.writeText(text());
      say('Copied');
    } catch {
      say('The browser refused');
    }
    setTimeout(() => say(null), SAID_FOR_MS);
  }
  return (
    <button type="button" class="copy" onClick={copy}>
      {said ?? children}
    </button>
  );
}
