// The bank's documents as `{ namespace, content }`. In `content`, an amount is `{ '@Ccy', '#text' }`.
import {
  type Document,
  DOMImplementation,
  DOMParser,
  type Element,
  onWarningStopParsing,
  XMLSerializer,
} from '@xmldom/xmldom';
import { asObject, asText, type Params } from '../wire.ts';

const MAX_DEPTH = 16;

/** A message here carries one transfer, so no element may repeat. */
export function parseDocument(text: string): Params | undefined {
  try {
    const parser = new DOMParser({ onError: onWarningStopParsing });
    const { doctype, documentElement: root } = parser.parseFromString(text, 'text/xml');
    if (doctype || root?.localName !== 'Document') return undefined;
    return { namespace: root.namespaceURI, content: read(root, 1) };
  } catch {
    return undefined;
  }
}

function read(element: Element, depth: number): unknown {
  const children = [...element.childNodes].filter((node): node is Element => node.nodeType === node.ELEMENT_NODE);
  if (depth > MAX_DEPTH || new Set(children.map(({ localName }) => localName)).size < children.length) {
    throw new RangeError('The document is too deep, or repeats an element');
  }
  if (children.length > 0)
    return Object.fromEntries(children.map((child) => [child.localName, read(child, depth + 1)]));
  const { textContent } = element;
  return element.hasAttribute('Ccy') ? { '@Ccy': element.getAttribute('Ccy'), '#text': textContent } : textContent;
}

export function formatDocument({ namespace, content }: Params): string {
  const document = new DOMImplementation().createDocument(asText(namespace) ?? null, 'Document');
  write(document, document.documentElement as Element, content);
  return new XMLSerializer().serializeToString(document);
}

function write(document: Document, element: Element, content: unknown): void {
  for (const [name, value] of Object.entries(asObject(content) ?? { '#text': content })) {
    if (name === '#text') element.textContent = String(value);
    else if (name === '@Ccy') element.setAttribute('Ccy', String(value));
    else write(document, element.appendChild(document.createElementNS(element.namespaceURI, name)) as Element, value);
  }
}
