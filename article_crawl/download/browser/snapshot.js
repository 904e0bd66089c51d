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
  let html = (hasShadows ? flattened(document.documentElement) : document.documentElement).outerHTML;
  if (new URL(document.baseURI).pathname !== new URL(performance.getEntriesByType("navigation")[0].name).pathname) {
    // The page has changed its address, and its relative links with it.
    const base = Object.assign(inert.createElement("base"), { href: document.baseURI });
    html = html.replace(/<head\b[^>]*>/, (head) => head + base.outerHTML);
  }
  return limit && html.length > limit ? null : "<!DOCTYPE html>" + html;
}
