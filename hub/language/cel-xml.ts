/** XPath 1.0 on a text of XML, and text on its way into XML. */
import type { Environment } from '@marcbachmann/cel-js';
import type { Document, Element, Node } from '@xmldom/xmldom';
import { requireCached } from '../../shared/code-cache.ts';
import { isObject, type Json, numberFrom, textOf } from '../../shared/json.ts';
import { plural, show } from '../../shared/text.ts';
import { tried } from '../../shared/tried.ts';
import { dataOf, parseXml } from '../../shared/xml.ts';
import { EvaluationError } from './evaluation-error.ts';

/** The library's types leave this part out. */
interface XPath {
  parse(path: string): {
    expression: object;
    evaluate(options: {
      node: Document;
      namespaces: (prefix: string) => string;
    }): { toArray(): Node[] } | { num: number } | { str: string } | { b: boolean };
  };
}

/** A call with a plain reference and a fixed path, which can be worked out by itself. */
export const XPATH_CALL = /\bxpath(?:All)?\(([\w.]+),\s*('[^']*'|"[^"]*")\)/g;

const [ELEMENT, DOCUMENT] = [1, 9];

/** A step's checks ask one answer many things. */
let last: { text: string; document: Document } | undefined;

function documentOf(text: string): Document {
  if (last?.text === text) return last.document;
  const { value: document, problem } = tried(() => parseXml(text));
  if (!document) throw new EvaluationError(`${show(text, 40)} cannot be read as XML: ${problem}.`);
  last = { text, document };
  return document;
}

function unusable(path: string, problem: string | undefined): string {
  return `The XPath ${show(path)} cannot be used: ${problem}.`;
}

/** Why a path would fail on any document. */
export function xpathProblem(path: string): string | undefined {
  const { problem } = tried(() => (requireCached('xpath') as XPath).parse(path));
  return problem && unusable(path, problem);
}

/** A list for a path to nodes, and a value for one that counts, compares or makes a text. */
function select(text: string, path: string, prefixes: Json): Json {
  const node = documentOf(text);
  const namespaces = (prefix: string): string => {
    const given = isObject(prefixes) && Object.hasOwn(prefixes, prefix) ? prefixes[prefix] : undefined;
    const uri = given ?? (prefix === 'xml' ? 'http://www.w3.org/XML/1998/namespace' : declaredIn(node, prefix));
    if (typeof uri !== 'string') throw new Error(`the prefix ${prefix} is not declared`);
    return uri;
  };
  const { value: found, problem } = tried(() => {
    const parsed = (requireCached('xpath') as XPath).parse(path);
    matchInAnyNamespace(parsed.expression);
    return parsed.evaluate({ node, namespaces });
  });
  if (!found) throw new EvaluationError(unusable(path, problem));
  if ('toArray' in found) return found.toArray().map(valueOf);
  if ('str' in found) return found.str;
  if ('b' in found) return found.b;
  if (!Number.isFinite(found.num)) throw new EvaluationError(`The XPath ${show(path)} gives no number.`);
  return numberFrom(String(found.num));
}

/** By the standard, `//Fault` would miss `<soap:Fault>`, and a check that there is none would always hold. */
function matchInAnyNamespace(part: object): void {
  const { prefix, localName } = part as { prefix?: string | null; localName?: string };
  if (localName !== undefined && !prefix && 'matches' in part)
    part.matches = (node: Node): boolean => node.localName === localName;
  for (const inner of Object.values(part) as unknown[])
    if (typeof inner === 'object' && inner !== null) matchInAnyNamespace(inner);
}

function declaredIn(document: Document, prefix: string): string | null | undefined {
  const name = `xmlns:${prefix}`;
  return [...document.getElementsByTagName('*')].find((element) => element.hasAttribute(name))?.getAttribute(name);
}

/** An element that holds others is data; anything else is its text. */
function valueOf(node: Node): Json {
  const own = node.nodeType === DOCUMENT ? ((node as Document).documentElement ?? node) : node;
  const holdsOthers = own.nodeType === ELEMENT && [...own.childNodes].some(({ nodeType }) => nodeType === ELEMENT);
  return holdsOthers ? dataOf(own as Element) : (own.textContent ?? '');
}

function one(found: Json, path: string): Json {
  if (!Array.isArray(found)) return found;
  if (found.length === 1) return found[0] ?? null;
  throw new EvaluationError(
    `xpath() found ${plural(found.length, 'node')} for ${show(path)}; xpathAll() gives a list.`,
  );
}

export function registerXml(
  environment: Environment,
  toCel: (value: Json) => unknown,
  fromCel: (value: unknown) => Json,
): void {
  for (const more of ['', ', map']) {
    environment
      .registerFunction(`xpath(string, string${more}): dyn`, (text: string, path: string, prefixes: unknown = null) =>
        toCel(one(select(text, path, fromCel(prefixes)), path)),
      )
      .registerFunction(
        `xpathAll(string, string${more}): list`,
        (text: string, path: string, prefixes: unknown = null) => toCel([select(text, path, fromCel(prefixes))].flat()),
      );
  }
  environment.registerFunction('escapeXml(dyn): string', (value: unknown) =>
    textOf(fromCel(value)).replace(/[<>&"'\t\n\r]/g, (sign) => `&#${sign.charCodeAt(0)};`),
  );
}
