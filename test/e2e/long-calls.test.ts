/** A server renews each connection after a while, and must let the calls under way on it finish. */
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import * as grpc from '@grpc/grpc-js';
import { connect } from '@legato/client';
import * as reconciling from '@legato/contracts/reconciliation';
import { afterAll, beforeAll, it } from 'vitest';
import type { TlsConfig } from '@legato/platform/config';
import { createLog } from '@legato/platform/log';
import { startTelemetry } from '@legato/platform/telemetry';
import { connectPeer } from '@legato/platform/grpc/peer';

const { importSettlement, reconcile } = reconciling.ReconciliationServiceService;
/** Longer than any caller waits between its pings. */
const WORK_MS = 6000;
const LONG = { timeoutMs: 3_600_000, parent: undefined };

const telemetry = startTelemetry('test', createLog('test', 'fatal'));
const server = new grpc.Server({ 'grpc.max_connection_age_ms': 1000 });
const keys: string[] = [];
let address: string;

beforeAll(async () => {
  const slowly =
    (reply: object) => (call: grpc.ServerReadableStream<unknown, unknown>, respond: grpc.sendUnaryData<object>) => {
      keys.push(String(call.metadata.get('authorization')));
      call.on('data', () => undefined);
      void delay(WORK_MS).then(() => respond(null, reply));
    };
  server.addService(
    { importSettlement, reconcile },
    {
      importSettlement: slowly(reconciling.ImportSettlementResponse.create()),
      reconcile: slowly(reconciling.ReconcileResponse.create()),
    },
  );
  const port = await promisify(server.bindAsync.bind(server))('127.0.0.1:0', grpc.ServerCredentials.createInsecure());
  address = `127.0.0.1:${port}`;
});
afterAll(async () => {
  server.forceShutdown();
  await telemetry.stop();
});

async function* file() {
  yield reconciling.ImportSettlementRequest.create();
}

it.concurrent('lets a client’s upload and its long call finish', async ({ expect, onTestFinished }) => {
  const client = connect({ address, apiKey: 'client' });
  onTestFinished(client.close);
  const service = client.service(reconciling.ReconciliationServiceService, reconciling);
  await Promise.all([service.importSettlement(file()), service.reconcile({}, LONG)]);
  expect(keys.filter((key) => key === 'Bearer client')).toHaveLength(2);
});

it.concurrent('lets those that a service passes on finish', async ({ expect, onTestFinished }) => {
  const peer = connectPeer({ name: 'peer', addresses: [address], token: 'peer', tls: {} as TlsConfig, telemetry });
  onTestFinished(peer.close);
  await Promise.all([
    peer.call(importSettlement, file(), LONG),
    peer.call(reconcile, reconciling.ReconcileRequest.create(), LONG),
  ]);
  expect(keys.filter((key) => key === 'Bearer peer')).toHaveLength(2);
});
