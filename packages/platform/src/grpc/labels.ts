/** Carries a call's labels between services, so that its span has them whatever the request holds, and if it fails. */
import type { Metadata } from '@grpc/grpc-js';
import type { Labels } from '../telemetry.ts';

/** Binary, since an order reference need not be ASCII. */
const HEADER = 'legato-labels-bin';

export function writeLabels(metadata: Metadata, labels: Labels | undefined): void {
  if (labels) metadata.set(HEADER, Buffer.from(JSON.stringify(labels)));
}

/** Only for a caller that has proved to be one of Legato's services. */
export function readLabels(metadata: Metadata): Labels {
  const [value] = metadata.get(HEADER);
  return value ? (JSON.parse(value.toString()) as Labels) : {};
}
