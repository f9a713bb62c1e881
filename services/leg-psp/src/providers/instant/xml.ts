/** XML as plain trees. A key is a child's local name, `@name` an attribute, and `#text` the text beside attributes. */
import {
  type Document,
  DOMImplementation,
  DOMParser,
  type Element,
  onWarningStopParsing,
  XMLSerializer,
} from '@xmldom/xmldom';

export interface Tree {
  readonly [name: string]: string | Tree | readonly (string | Tree)[];
}

/** An ISO 20022 document: what its `Document` element holds. */
export interface Message {
  readonly namespace: string;
  readonly content: Tree;
}

export const MAX_XML_LENGTH = 64 * 1024;
export const MAX_DEPTH = 32;
const MAX_TAGS = 2000;

export function writeXml({ namespace, content }: Message): string {
  const document = new DOMImplementation().createDocument(namespace, 'Document');
  fill(document, document.documentElement as Element, content);
  return `<?xml version="1.0" encoding="UTF-8"?>${new XMLSerializer().serializeToString(document)}`;
}

function fill(document: Document, element: Element, content: string | Tree): void {
  for (const [name, value] of Object.entries(typeof content === 'string' ? { '#text': content } : content)) {
    if (name === '#text') element.textContent = value as string;
    else if (name.startsWith('@')) element.setAttribute(name.slice(1), value as string);
    else {
      for (const one of [value].flat()) {
        const child = document.createElementNS(element.namespaceURI, name);
        element.appendChild(child);
        fill(document, child, one);
      }
    }
  }
}

/** Undefined for anything but a plain `Document` within the limits. Errors are dropped, because they quote the text. */
export function readXml(text: string): Message | undefined {
  if (text.length > MAX_XML_LENGTH || text.split('<').length > MAX_TAGS) return undefined;
  try {
    // The parser stops at a byte-order mark, and at a byte that was not UTF-8. Neither should hide a status.
    const source = text.replace(/^\uFEFF/, '').replaceAll('\uFFFD', '?');
    const parser = new DOMParser({ onError: onWarningStopParsing });
    const { doctype, documentElement: root } = parser.parseFromString(source, 'text/xml');
    if (doctype || root?.localName !== 'Document' || !root.namespaceURI) return undefined;
    const content = treeOf(root, 1);
    return typeof content === 'string' ? undefined : { namespace: root.namespaceURI, content };
  } catch {
    return undefined;
  }
}

function treeOf(element: Element, depth: number): string | Tree {
  if (depth > MAX_DEPTH) throw new RangeError('The XML is nested too deeply');
  const children = [...element.childNodes].filter((node): node is Element => node.nodeType === node.ELEMENT_NODE);
  if (children.length === 0) {
    const text = element.textContent ?? '';
    const currency = element.getAttribute('Ccy');
    return currency === null ? text : { '@Ccy': currency, '#text': text };
  }
  const byName = new Map<string, (string | Tree)[]>();
  for (const child of children) {
    if (child.namespaceURI !== element.namespaceURI) continue;
    const name = child.localName ?? '';
    byName.set(name, [...(byName.get(name) ?? []), treeOf(child, depth + 1)]);
  }
  return Object.fromEntries([...byName].map(([name, all]) => [name, all.length > 1 ? all : (all[0] ?? '')]));
}
