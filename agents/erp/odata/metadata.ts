/** What a service's `$metadata` says that its JSON does not: which texts are numbers, dates and GUIDs. */
import type { Element } from '@xmldom/xmldom';

/** A property's `Edm.…` type; or, for a navigation or a complex type, the shape that it leads to. */
export type Shape = Map<string, string | Shape>;

export interface Metadata {
  version: 2 | 4;
  sets: Map<string, Shape>;
}

/** Undefined where the text is not a metadata document. */
export async function parseMetadata(xml: string): Promise<Metadata | undefined> {
  const { DOMParser, onErrorStopParsing } = await import('@xmldom/xmldom');
  let root: Element | null;
  try {
    root = new DOMParser({ onError: onErrorStopParsing }).parseFromString(xml, 'text/xml').documentElement;
  } catch {
    return undefined;
  }
  if (root?.localName !== 'Edmx') return undefined;

  const types = [...under(root, 'EntityType'), ...under(root, 'ComplexType')];
  const shapes = new Map(types.map((type): [string, Shape] => [nameIn(type, 'Name'), new Map()]));
  // V2 names a navigation's target through a role of an association.
  const roles = new Map(
    under(root, 'Association').flatMap((association) =>
      under(association, 'End').map((end) => [`${nameIn(association, 'Name')} ${nameIn(end, 'Role')}`, end] as const),
    ),
  );
  for (const type of types) {
    for (const property of [...under(type, 'Property'), ...under(type, 'NavigationProperty')]) {
      const typed = roles.get(`${nameIn(property, 'Relationship')} ${nameIn(property, 'ToRole')}`) ?? property;
      const target = nameIn(typed, 'Type');
      const isPrimitive = typed.getAttribute('Type')?.includes('Edm.');
      shapes.get(nameIn(type, 'Name'))?.set(nameIn(property, 'Name'), (!isPrimitive && shapes.get(target)) || target);
    }
  }
  const sets = under(root, 'EntitySet').map((set): [string, Shape] => [
    nameIn(set, 'Name'),
    shapes.get(nameIn(set, 'EntityType')) ?? new Map(),
  ]);
  return { version: root.getAttribute('Version')?.startsWith('4') ? 4 : 2, sets: new Map(sets) };
}

/** The type at a path such as `to_Item/NetAmount`, without its `Edm.`. */
export function typeAt(shape: Shape | undefined, path: string): string | undefined {
  let found: string | Shape | undefined = shape;
  for (const name of path.split('/')) found = found instanceof Map ? found.get(name) : undefined;
  return typeof found === 'string' ? found : undefined;
}

function under(parent: Element, tag: string): Element[] {
  return [...parent.getElementsByTagNameNS('*', tag)];
}

/** An attribute without its namespace or its `Collection(…)`. */
function nameIn(element: Element, attribute: string): string {
  return (element.getAttribute(attribute) ?? '').replace(/^.*[.(]|\)$/g, '');
}
