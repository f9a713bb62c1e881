/** A broker that allows each service only what docs/kafka.md lists. One signs in by certificate, the others by OAuth. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import type { Wiring } from '@legato/cli/local/mesh';
import { freePort, loopback } from '@legato/cli/local/ports';
import { LEGS_TOPIC, PAYMENTS_TOPIC } from '@legato/contracts/topics';
import kafkajs, { type AclEntry, type Admin } from 'kafkajs';
import type { TcpProxy } from '../chaos/proxy.ts';
import { makeCertificates } from '../e2e/certificates.ts';

const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } = kafkajs;
const SECRET = 'sandbox secret';
const BY_CERTIFICATE = 'reconciliation';

export async function securedKafka(dir: string, proxy: TcpProxy): Promise<Required<Wiring> & { stop: () => void }> {
  const [oauthPort, tlsPort, tokenPort] = [await freePort(), await freePort(), await freePort()];
  const { caFile, certFile, keyFile } = makeCertificates(dir, BY_CERTIFICATE);
  const [ca, cert, key] = [caFile, certFile, keyFile].map((file) => readFileSync(file, 'utf8'));
  const inline = (pem = ''): string => pem.replaceAll('\n', '\\n');
  proxy.target = oauthPort;

  const tokens = createServer((request, response) => {
    const login = Buffer.from(request.headers.authorization?.slice('Basic '.length) ?? '', 'base64').toString();
    const [sub, secret] = login.split(':').map(decodeURIComponent);
    const iat = Math.floor(Date.now() / 1000);
    const parts = [{ alg: 'none' }, { sub, iat, exp: iat + 60 }];
    const token = `${parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.')}.`;
    void text(request).then((body) => {
      if (secret !== SECRET || body !== 'grant_type=client_credentials') response.writeHead(401).end();
      else response.end(JSON.stringify({ access_token: token, expires_in: 60 }));
    });
  });
  await once(tokens.listen(tokenPort, '127.0.0.1'), 'listening');

  return {
    kafka: ({ broker, controller }) => ({
      listeners: `PLAINTEXT://${loopback(broker)},CONTROLLER://${loopback(controller)},OAUTH://${loopback(oauthPort)},SSL://${loopback(tlsPort)}`,
      'advertised.listeners': `PLAINTEXT://${loopback(broker)},OAUTH://${loopback(proxy.port)},SSL://${loopback(tlsPort)}`,
      'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,OAUTH:SASL_PLAINTEXT,SSL:SSL',
      'listener.name.oauth.sasl.enabled.mechanisms': 'OAUTHBEARER',
      'listener.name.oauth.oauthbearer.sasl.jaas.config':
        'org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";',
      'ssl.client.auth': 'required',
      'ssl.principal.mapping.rules': 'RULE:^CN=(.*)$/$1/',
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.key': inline(key),
      'ssl.keystore.certificate.chain': inline(cert),
      'ssl.truststore.type': 'PEM',
      'ssl.truststore.certificates': inline(ca),
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      // The test itself, on the plain listener.
      'super.users': 'User:ANONYMOUS',
    }),
    service(name) {
      if (name === BY_CERTIFICATE)
        return {
          KAFKA_BROKERS: loopback(tlsPort),
          LEGATO_KAFKA_CA: ca,
          LEGATO_KAFKA_CERT: cert,
          LEGATO_KAFKA_KEY: key,
        };
      const client = { tokenUrl: `http://${loopback(tokenPort)}/token`, clientId: name, clientSecret: SECRET };
      return {
        KAFKA_BROKERS: loopback(proxy.port),
        LEGATO_KAFKA_SASL: JSON.stringify({ mechanism: 'oauthbearer', ...client }),
      };
    },
    stop: () => void tokens.close(),
  };
}

/** Creates the topics, and grants the rights in the manual's own table. */
export async function grantRights(admin: Admin): Promise<void> {
  const topics = [PAYMENTS_TOPIC, LEGS_TOPIC];
  await admin.createTopics({ topics: topics.map((topic) => ({ topic, numPartitions: 3 })), waitForLeaders: false });
  const section = readFileSync('docs/kafka.md', 'utf8').split('## Rights')[1]?.split('\n## ')[0] ?? '';
  const acl = (section.match(/^\| [a-z].*/gm) ?? []).flatMap((row) => {
    const [, user, ...cells] = row.split('|').map((cell) => cell.replaceAll('`', '').trim());
    const allow = (resourceType: number, resourceName: string, operation: string): AclEntry => ({
      principal: `User:${user}`,
      host: '*',
      permissionType: AclPermissionTypes.ALLOW,
      resourcePatternType: ResourcePatternTypes.LITERAL,
      resourceType,
      resourceName,
      operation: operation === 'Write' ? AclOperationTypes.WRITE : AclOperationTypes.READ,
    });
    return [
      ...topics.flatMap((topic, n) => (cells[n] ? [allow(AclResourceTypes.TOPIC, topic, cells[n])] : [])),
      ...(cells[2] ? [allow(AclResourceTypes.GROUP, cells[2], 'Read')] : []),
    ];
  });
  await admin.createAcls({ acl });
}
