/**
 * Spans, metrics and the log lines that go with them. Context is passed by hand, as a `traceparent`, because it has to
 * be stored with the work anyway, and because one process can then speak for several services.
 */
import { randomUUID } from 'node:crypto';
import {
  type Attributes,
  type Meter,
  metrics,
  ROOT_CONTEXT,
  type Span,
  type SpanContext,
  SpanKind,
  SpanStatusCode,
  trace,
  type Tracer,
} from '@opentelemetry/api';
import { getNumberFromEnv, parseTraceParent } from '@opentelemetry/core';
import { OTLPMetricExporter } from '@opentelemetry/exporter-metrics-otlp-proto';
import { PrometheusExporter } from '@opentelemetry/exporter-prometheus';
import { PeriodicExportingMetricReader } from '@opentelemetry/sdk-metrics';
import { NodeSDK, resources } from '@opentelemetry/sdk-node';
import { RandomIdGenerator } from '@opentelemetry/sdk-trace';
import { splitAddress } from './address.ts';
import type { Log } from './log.ts';
import { traceIdOf } from './trace-id.ts';

/** What a span or a log line is about. */
export type Labels = {
  readonly 'legato.session_id'?: string | undefined;
  readonly 'legato.order_reference'?: string | undefined;
  readonly 'legato.idempotency_key'?: string | undefined;
  readonly 'legato.leg_id'?: string | undefined;
  readonly 'legato.operation_id'?: string | undefined;
};

export interface ActivityOptions {
  readonly kind: keyof typeof SpanKind;
  readonly parent: string | undefined;
  /** The payment's earlier trace, for work that was woken later. */
  readonly link?: string | undefined;
  readonly attributes?: Labels & Attributes;
}

export interface Ending {
  readonly status: string;
  readonly failed?: boolean;
  /** The level of its log line. There is none by default. */
  readonly log?: 'debug' | 'info' | 'warn' | 'error';
  readonly error?: unknown;
}

const ids = new RandomIdGenerator();
const traceparentOf = ({ traceId, spanId, traceFlags }: SpanContext): string =>
  `00-${traceId}-${spanId}-0${traceFlags & 1}`;

/** One span, and its log line. With no tracer it makes no span, and passes its parent's ids on. */
export class Activity {
  readonly traceparent: string;
  readonly #name: string;
  readonly #span: Span | undefined;
  readonly #log: Log;
  readonly #startedAt = performance.now();
  readonly #attributes: Attributes[];

  constructor(
    tracer: Tracer | undefined,
    log: Log,
    name: string,
    { kind, parent, link, attributes = {} }: ActivityOptions,
  ) {
    const remote = parent === undefined ? null : parseTraceParent(parent);
    if (tracer) {
      const context = remote ? trace.setSpanContext(ROOT_CONTEXT, { isRemote: true, ...remote }) : ROOT_CONTEXT;
      this.#span = tracer.startSpan(name, { kind: SpanKind[kind], attributes }, context);
    }
    this.#name = name;
    this.#log = log;
    this.#attributes = [attributes];
    const own = this.#span?.spanContext() ?? remote;
    this.traceparent = traceparentOf(
      own && trace.isSpanContextValid(own)
        ? own
        : { traceId: ids.generateTraceId(), spanId: ids.generateSpanId(), traceFlags: 1 },
    );
    this.link(link);
  }

  label(attributes: Labels & Attributes): void {
    this.#attributes.push(attributes);
    this.#span?.setAttributes(attributes);
  }

  link(traceparent: string | undefined): void {
    if (!this.#span || traceparent === undefined || traceparent === this.traceparent) return;
    const context = parseTraceParent(traceparent);
    if (context) this.#span.addLink({ context });
  }

  /** Returns how long it took, in milliseconds. */
  end({ status, failed, log, error }: Ending): number {
    const latencyMs = performance.now() - this.#startedAt;
    this.#span?.setAttribute('legato.status', status);
    if (failed) this.#span?.setStatus({ code: SpanStatusCode.ERROR, message: status });
    this.#span?.end();
    if (log && this.#log.isLevelEnabled(log)) {
      const line = {
        trace_id: traceIdOf(this.traceparent),
        status,
        latency_ms: Math.round(latencyMs * 10) / 10,
        error,
      };
      this.#log[log](Object.assign(line, ...this.#attributes), this.#name);
    }
    return latencyMs;
  }
}

export interface Telemetry {
  readonly log: Log;
  readonly meter: Meter;
  readonly begin: (name: string, options: ActivityOptions) => Activity;
  /** Sends what is buffered. */
  readonly stop: () => Promise<void>;
}

/** With the standard's defaults. The reader refuses a time-out that is longer than its interval. */
function pushingReader(): PeriodicExportingMetricReader {
  const exportIntervalMillis = getNumberFromEnv('OTEL_METRIC_EXPORT_INTERVAL') ?? 60_000;
  const exportTimeoutMillis = Math.min(exportIntervalMillis, getNumberFromEnv('OTEL_METRIC_EXPORT_TIMEOUT') ?? 30_000);
  return new PeriodicExportingMetricReader({
    exporter: new OTLPMetricExporter(),
    exportIntervalMillis,
    exportTimeoutMillis,
  });
}

/** Reads the standard OTEL_* variables. Left alone, the SDK would export to a default address; here it does not. */
export function startTelemetry(service: string, log: Log, metricsListen?: string): Telemetry {
  const { env } = process;
  const exports = (signal: 'TRACES' | 'METRICS'): boolean =>
    Boolean(env.OTEL_EXPORTER_OTLP_ENDPOINT || env[`OTEL_EXPORTER_OTLP_${signal}_ENDPOINT`]) ||
    !(env[`OTEL_${signal}_EXPORTER`] || 'otlp').includes('otlp');
  const prometheus =
    metricsListen &&
    new PrometheusExporter(
      // The resource has the command line and the user's name, and this endpoint asks for no key.
      { ...splitAddress(metricsListen), withoutTargetInfo: true, withoutScopeInfo: true },
      (error) => error && log.error({ error }, 'Metrics are not served'),
    );
  // Once given one reader, the SDK makes none from the environment.
  const pushing = prometheus && exports('METRICS') && pushingReader();
  const sdk = new NodeSDK({
    serviceName: `legato-${service}`,
    // Without an id, the replicas' pushed counters would overwrite each other.
    resource: resources
      .defaultResource()
      .merge(resources.resourceFromAttributes({ 'service.instance.id': randomUUID() })),
    // The SDK takes null for "none", though its types do not say so. One would slow every promise down.
    contextManager: null as never,
    textMapPropagator: null,
    logRecordProcessors: [],
    ...(exports('TRACES') ? {} : { spanProcessors: [] }),
    ...(exports('METRICS') && !prometheus ? {} : { metricReaders: [prometheus, pushing].filter((reader) => !!reader) }),
  });
  sdk.start();
  const tracer = exports('TRACES') ? trace.getTracer('legato') : undefined;
  const meter = metrics.getMeter('legato');
  // The SDK only hands its providers over as globals. Giving those up leaves room for the next service's.
  trace.disable();
  metrics.disable();

  return {
    log,
    meter,
    begin: (name, options) => new Activity(tracer, log, name, options),
    stop: () => sdk.shutdown().catch((error: unknown) => log.warn({ error }, 'Some telemetry was not sent')),
  };
}
