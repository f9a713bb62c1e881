import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, it, onTestFinished, vi } from 'vitest';
import { createLog } from './log.ts';
import { startTelemetry } from './telemetry.ts';

it('pushes metrics every OTEL_METRIC_EXPORT_INTERVAL, while it also serves them', async () => {
  const paths: unknown[] = [];
  const collector = createServer((request, response) => (paths.push(request.url), response.end()));
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  vi.stubEnv('OTEL_EXPORTER_OTLP_ENDPOINT', `http://127.0.0.1:${(collector.address() as AddressInfo).port}`);
  vi.stubEnv('OTEL_METRIC_EXPORT_INTERVAL', '200');
  const telemetry = startTelemetry('test', createLog('test', 'error', undefined), '127.0.0.1:0');
  onTestFinished(() => telemetry.stop().finally(() => (collector.close(), vi.unstubAllEnvs())));

  telemetry.meter.createCounter('legato.test').add(1);
  await vi.waitFor(() => expect(paths.slice(0, 2)).toEqual(['/v1/metrics', '/v1/metrics']), { timeout: 20_000 });
});
