/** A loopback TCP proxy that can go silent, slow down, or lead elsewhere. */
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { freePort } from '@legato/cli/local/ports';

interface Link {
  readonly sockets: readonly Socket[];
  /** It stays open, and nothing passes either way, ever again. */
  silent: boolean;
}

export class TcpProxy {
  port = 0;
  /** The loopback port to which new connections lead. */
  target = 0;
  /** Towards the target, for all connections together. */
  #bytesPerSecond = Infinity;
  readonly #held = new Set<Socket>();
  readonly #links = new Set<Link>();
  readonly #server = createServer({ noDelay: true }, (socket) => this.#accept(socket));
  #isDark = false;
  #trap: { readonly text: string; readonly sprung: () => void } | undefined;
  #freeAt = 0;

  static async start(): Promise<TcpProxy> {
    const proxy = new TcpProxy();
    proxy.port = await freePort();
    await once(proxy.#server.unref().listen(proxy.port, '127.0.0.1'), 'listening');
    return proxy;
  }

  /** Lets the next request that has this text through, and then silences its connection. */
  silenceAfter(text: string): Promise<void> {
    return new Promise((sprung) => (this.#trap = { text, sprung }));
  }

  /** Silences every connection, and each new one until the returned function is called. */
  goDark(): () => void {
    this.#isDark = true;
    for (const link of this.#links) link.silent = true;
    return () => void (this.#isDark = false);
  }

  throttle(bytesPerSecond: number): void {
    this.#bytesPerSecond = bytesPerSecond;
    this.#freeAt = 0;
    for (const client of this.#held) client.resume();
  }

  /** Breaks every connection. */
  switchTo(target: number): void {
    this.target = target;
    for (const { sockets } of this.#links) for (const socket of sockets) socket.destroy();
  }

  stop(): void {
    this.#server.close();
    this.switchTo(0);
  }

  #accept(client: Socket): void {
    const server = connect({ host: '127.0.0.1', port: this.target, noDelay: true });
    const link = { sockets: [client, server], silent: this.#isDark };
    this.#links.add(link);
    client.on('data', (bytes: Buffer) => {
      if (link.silent) return;
      this.#send(bytes, client, server);
      if (!this.#trap || !bytes.includes(this.#trap.text)) return;
      link.silent = true;
      this.#trap.sprung();
      this.#trap = undefined;
    });
    server.on('data', (bytes) => link.silent || client.write(bytes));
    server.on('close', () => link.silent || client.end());
    client.on('close', () => (this.#links.delete(link), server.destroy()));
    for (const socket of link.sockets) socket.on('error', () => undefined);
  }

  #send(bytes: Buffer, client: Socket, server: Socket): void {
    server.write(bytes);
    if (this.#bytesPerSecond === Infinity) return;
    const now = performance.now();
    this.#freeAt = Math.max(this.#freeAt, now) + (1000 * bytes.length) / this.#bytesPerSecond;
    this.#held.add(client.pause());
    setTimeout(() => this.#held.delete(client.resume()), this.#freeAt - now).unref();
  }
}
