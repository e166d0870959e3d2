import type { RefObject } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { type PageMessage, REPLACED, SOCKET_PATH, TICK_BYTES, type View } from './protocol.js';

/** Keeps the page level with its server, and paints each picture on the canvas. */
export function useRun(canvas: RefObject<HTMLCanvasElement | null>) {
  const socket = useMemo(() => new WebSocket(new URL(SOCKET_PATH, location.href.replace(/^http/, 'ws'))), []);
  const [view, setView] = useState<View>();
  const [tick, setTick] = useState<number>();
  const [closed, setClosed] = useState<'replaced' | 'gone'>();

  function send(message: PageMessage): void {
    if (socket.readyState === socket.OPEN) socket.send(JSON.stringify(message));
  }

  async function paint(message: ArrayBuffer): Promise<void> {
    if (message.byteLength > TICK_BYTES) {
      const png = new Blob([new Uint8Array(message, TICK_BYTES)]);
      const picture = await createImageBitmap(png, { colorSpaceConversion: 'none' });
      const { current } = canvas;
      current?.getContext('2d')?.drawImage(picture, 0, 0, current.width, current.height);
      picture.close();
    }
    setTick(new DataView(message).getUint32(0));
    send({ type: 'seen' });
  }

  function show(next: View): void {
    if (next.stage === 'loading') setTick(undefined);
    setView(next);
  }

  useMemo(() => {
    // Decoding takes time, and nothing may overtake a picture.
    let handled = Promise.resolve();
    const inTurn = (work: () => void | Promise<void>) => {
      handled = handled.then(work).catch(reportError);
    };
    socket.binaryType = 'arraybuffer';
    socket.onmessage = ({ data }) => inTurn(() => (typeof data === 'string' ? show(JSON.parse(data)) : paint(data)));
    socket.onclose = ({ code }) => inTurn(() => setClosed(code === REPLACED ? 'replaced' : 'gone'));
  }, []);

  // Back may bring the page out of the browser's cache, with its socket closed.
  useEffect(() => {
    addEventListener('pagehide', () => socket.close());
    addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
  }, []);

  return { view, tick, closed, send };
}
