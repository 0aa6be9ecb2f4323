// Elements are only ever made here, and a string only ever becomes a text node.
export type Child = Node | string;
type Attributes = Record<string, string | number>;

function filled<T extends Element>(element: T, attributes: Attributes, children: Child[]): T {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) element.append(child);
  return element;
}

export const html = <Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  children: Child[] = [],
): HTMLElementTagNameMap[Tag] => filled(document.createElement(tag), attributes, children);

export const svg = (tag: string, attributes: Attributes, children: Child[] = []): SVGElement =>
  filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export const note = (text: string): HTMLElement => html('p', { class: 'note' }, [text]);

export const section = (title: string, lead: string, children: Child[]): HTMLElement =>
  html('section', {}, [html('h2', {}, [title]), note(lead), ...children]);

/** A long name is cut short, and shows in full under the pointer. */
export const name = (text: string): HTMLElement =>
  html('span', { class: 'name', title: text }, [text]);

export function searchBox(
  hint: string,
  onChange: (matches: (label: string) => boolean) => void,
): HTMLElement {
  const input = html('input', { type: 'search', placeholder: hint, 'aria-label': hint });
  input.oninput = () => {
    const wanted = input.value.trim().toLowerCase();
    onChange((label) => label.toLowerCase().includes(wanted));
  };
  return input;
}
