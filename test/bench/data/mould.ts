import { randomInt, randomUUID } from 'node:crypto';
import type { Lab } from '../../lab/lab.ts';
import type { Entry, Etcd } from './etcd.ts';

/** Placeholders, and the text of the same length that is to stand in their place. */
export type Fillings = Map<string, string>;

/** An object as the API server stores it: validated, defaulted and encoded. */
export interface Mould {
  /** An ownerReference to it. Its uid is a placeholder, which `cast` fills. */
  reference: { apiVersion: string; kind: string; name: string; uid: string };
  /** A copy with a uid of its own. That uid is added to `fillings`, for the copies that refer to this one. */
  cast(fillings: Fillings): Entry;
}

/**
 * Creates `object` through the API server and takes it out of etcd again. Writing copies straight to etcd is
 * many times as fast as creating each, and protobuf stays valid as long as no string changes its length.
 */
export async function makeMould(lab: Lab, etcd: Etcd, namespace: string, { status, ...object }): Promise<Mould> {
  const input = JSON.stringify(object);
  const created = JSON.parse(await lab.kubectl(['create', '-n', namespace, '-ojson', '-f-'], { input }));
  const { apiVersion, kind, metadata } = created;
  if (status) {
    const patch = ['--subresource=status', '--type=merge', '--field-manager=kubelet', '-p', JSON.stringify({ status })];
    await lab.kubectl(['patch', '-n', namespace, kind, metadata.name, ...patch]);
  }
  const resource = kind === 'Node' ? 'minions' : `${kind.toLowerCase()}s`;
  const key = ['/registry', resource, metadata.namespace, metadata.name].filter(Boolean).join('/');
  const value = await etcd.take(key);
  // Admission gives each pod's token volume a random name.
  const generated = created.spec?.volumes?.find(({ name }) => name.startsWith('kube-api-access-'))?.name;
  return {
    reference: { apiVersion, kind, name: metadata.name, uid: metadata.uid },
    cast(fillings) {
      fillings.set(metadata.uid, randomUUID());
      const own: Fillings = new Map(fillings);
      if (generated) own.set(generated, `kube-api-access-${randomName(5)}`);
      return [fill(key, own), fill(value, own)];
    },
  };
}

function fill(text: string, fillings: Fillings) {
  for (const [placeholder, filling] of fillings) {
    if (placeholder.length !== filling.length) throw new Error(`"${filling}" is not as long as "${placeholder}"`);
    text = text.replaceAll(placeholder, filling);
  }
  return text;
}

/** In the alphabet that Kubernetes generates names from, less the q that marks our placeholders. */
export function randomName(length: number) {
  const alphabet = 'bcdfghjklmnprstvwxz2456789';
  return Array.from({ length }, () => alphabet[randomInt(alphabet.length)]).join('');
}
