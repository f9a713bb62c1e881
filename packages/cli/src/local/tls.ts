/** What a mesh needs to run with TLS. The sandbox, the metrics and Kafka's controllers stay in clear. */
export interface LocalTls {
  /** Paths of PEM files. Every server and service shows the one certificate, which must name 127.0.0.1. */
  readonly caFile: string;
  readonly certFile: string;
  readonly keyFile: string;
  /** Letters and digits. Kafka then demands SASL/PLAIN, as the user `legato`. */
  readonly kafkaPassword: string;
}
