/** An OTLP/HTTP collector on loopback, which keeps all that it is sent. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Span {
  readonly service: string;
  readonly name: string;
  readonly kind: (typeof KINDS)[number];
  readonly traceId: string;
  readonly spanId: string;
  readonly parentSpanId: string | undefined;
  readonly attributes: Readonly<Record<string, unknown>>;
  readonly links: readonly { readonly traceId: string; readonly spanId: string }[];
}

export interface Collector {
  /** Makes a service export here, and promptly. */
  readonly env: Readonly<Record<string, string>>;
  readonly spans: readonly Span[];
  /** Every request of every signal, as it arrived. */
  readonly requests: readonly { readonly path: string; readonly body: string }[];
  readonly close: () => Promise<void>;
}

type WireAttributes = { key: string; value: object }[] | undefined;
type WireSpan = Omit<Span, 'service' | 'kind' | 'attributes'> & { kind: number; attributes: WireAttributes };
interface WireTraces {
  resourceSpans: { resource: { attributes: WireAttributes }; scopeSpans: { spans: WireSpan[] }[] }[];
}

const KINDS = ['UNSPECIFIED', 'INTERNAL', 'SERVER', 'CLIENT', 'PRODUCER', 'CONSUMER'] as const;

export async function startCollector(): Promise<Collector> {
  const spans: Span[] = [];
  const requests: { path: string; body: string }[] = [];
  const server = createServer((request, response) => {
    text(request).then(
      (body) => {
        requests.push({ path: request.url ?? '', body });
        if (request.url === '/v1/traces') spans.push(...spansIn(JSON.parse(body) as WireTraces));
        response.writeHead(200, { 'content-type': 'application/json' }).end('{}');
      },
      // The sender was killed in mid-request.
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    env: {
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
      OTEL_BSP_SCHEDULE_DELAY: '100',
    },
    spans,
    requests,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

function spansIn({ resourceSpans }: WireTraces): Span[] {
  return resourceSpans.flatMap(({ resource, scopeSpans }) =>
    scopeSpans
      .flatMap(({ spans }) => spans)
      .map(({ name, kind, traceId, spanId, parentSpanId, attributes, links }) => ({
        service: String(flatten(resource.attributes)['service.name']),
        name,
        kind: KINDS[kind] ?? 'UNSPECIFIED',
        traceId,
        spanId,
        parentSpanId,
        attributes: flatten(attributes),
        links,
      })),
  );
}

function flatten(attributes: WireAttributes = []): Record<string, unknown> {
  return Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
}
