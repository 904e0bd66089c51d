// The page as HTML, with what its open shadow roots show. Null if that is over `limit` characters.
(limit) => {
  const inert = document.implementation.createHTMLDocument("");
  const shown = (node) => {
    if (node.shadowRoot) return node.shadowRoot.childNodes;
    const assigned = node.assignedNodes?.() ?? [];
    return assigned.length ? assigned : node.childNodes;
  };
  const flattened = (node) => {
    const copy = inert.importNode(node, false);
    for (const child of shown(node)) copy.appendChild(flattened(child));
    return copy;
  };
  const hasShadows = [...document.querySelectorAll("*")].some((element) => element.shadowRoot);
  const html = (hasShadows ? flattened(document.documentElement) : document.documentElement).outerHTML;
  return limit && html.length > limit ? null : "<!DOCTYPE html>" + html;
}
