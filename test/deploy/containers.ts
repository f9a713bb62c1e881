/** Reads what Compose and Kubernetes would give each of Legato's containers. */
import { readFileSync } from 'node:fs';
import { parse, parseAllDocuments } from 'yaml';

export interface Container {
  readonly command: string;
  readonly service: string;
  readonly env: Record<string, string>;
  /** The paths of its secrets. */
  readonly files: string[];
}

interface Compose {
  services: Record<
    string,
    {
      image: string;
      command: [string, string];
      environment: Record<string, string>;
      secrets: string[];
      ports?: string[];
    }
  >;
}

interface Pod {
  containers: {
    args: [string, string];
    env: { name: string; value: string }[];
    envFrom?: { configMapRef: { name: string } }[];
    volumeMounts?: { name: string; mountPath: string }[];
  }[];
  volumes: { name: string; projected?: { sources: { secret: { items: { path: string }[] } }[] } }[];
}

interface Kustomization {
  resources: string[];
  configMapGenerator: { name: string; literals: string[] }[];
}

const read = (path: string): string => readFileSync(new URL(`../../deploy/${path}`, import.meta.url), 'utf8');

export const COMPOSE = parse(read('compose/compose.yaml'), { merge: true }) as Compose;

export function composeContainers(): Container[] {
  return Object.values(COMPOSE.services)
    .filter(({ image }) => image.startsWith('legato:'))
    .map(({ command: [command, service], environment, secrets }) => ({
      command,
      service,
      env: environment,
      files: secrets.map((name) => `/run/secrets/${name}`),
    }));
}

function podsIn(file: string): Pod[] {
  return parseAllDocuments(read(`kubernetes/${file}`)).flatMap(
    (document) => (document.toJS() as { spec?: { template?: { spec: Pod } } }).spec?.template?.spec ?? [],
  );
}

export function kubernetesContainers(): Container[] {
  const { resources, configMapGenerator } = parse(read('kubernetes/kustomization.yaml')) as Kustomization;
  const sharedMounts = podsIn('every-pod.patch.yaml')[0]?.containers[0]?.volumeMounts ?? [];
  const configMap = (wanted: string): string[][] =>
    configMapGenerator.find(({ name }) => name === wanted)?.literals.map((line) => line.split(/=(.*)/, 2)) ?? [];

  return resources.flatMap(podsIn).flatMap(({ containers, volumes }) =>
    containers.map(({ args: [command, service], env, envFrom = [], volumeMounts = [] }) => ({
      command,
      service,
      env: Object.fromEntries([
        ...envFrom.flatMap(({ configMapRef }) => configMap(configMapRef.name)),
        ...env.map(({ name, value }) => [name, value]),
      ]) as Container['env'],
      files: [...volumeMounts, ...sharedMounts].flatMap(({ name, mountPath }) =>
        (volumes.find((volume) => volume.name === name)?.projected?.sources ?? []).flatMap(({ secret }) =>
          secret.items.map(({ path }) => `${mountPath}/${path}`),
        ),
      ),
    })),
  );
}
