// Every node of the page is made here, and a string only ever becomes a text node.

export type Child = Node | string | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined>;

function nodesOf(child: Child): (Node | string)[] {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  return child ? [child] : [];
}

export function setAttributes<E extends Element>(element: E, attributes: Attributes): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? '' : String(value));
  }
  return element;
}

/** An element. A string in place of the attributes is its class. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes | string = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  element.append(...nodesOf(children));
  return setAttributes(element, typeof attributes === 'string' ? { class: attributes } : attributes);
}

export function button(label: Child, attributes: Attributes | string, onClick: () => unknown): HTMLButtonElement {
  const element = h('button', attributes, label);
  element.type = 'button';
  element.addEventListener('click', onClick);
  return element;
}

/** Replaces the children. The keyboard's focus moves to the new element with the same `data-key`. */
export function fill(parent: Element, ...children: Child[]): void {
  const focused = parent.contains(document.activeElement) && document.activeElement?.getAttribute('data-key');
  parent.replaceChildren(...nodesOf(children));
  if (focused) parent.querySelector<HTMLElement>(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

export interface Part<Data> {
  element: HTMLElement;
  show(data: Data): void;
}

/** A part of the page that is drawn again only when its data differs, so that selections and focus last. */
export function part<Data>(element: HTMLElement, draw: (data: Data) => Child): Part<Data> {
  let drawn: string | undefined;
  return {
    element,
    show(data) {
      const text = JSON.stringify([data]);
      if (text !== drawn) fill(element, draw(data));
      drawn = text;
    },
  };
}

/** Sizes go through the CSSOM, since the page's policy forbids `style` attributes. */
export function sized(element: HTMLElement, share: number): HTMLElement {
  element.style.setProperty('--share', `${Math.min(100, Math.max(0, share * 100))}%`);
  return element;
}
