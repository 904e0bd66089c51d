// Keeps the parts marked data-live current, without taking the focus or a selection from the reader.
const SECONDS = 3;

async function refresh() {
  const answer = await fetch(location.href);
  if (!answer.ok) return;
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
  const selection = getSelection();
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    if (!next) return location.reload();
    if (next.isEqualNode(part) || (!selection.isCollapsed && selection.containsNode(part, true))) continue;
    const focused = part.contains(document.activeElement) && document.activeElement.href;
    part.replaceWith(next);
    if (focused) [...next.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
  }
}

async function keepLive() {
  if (!document.hidden) await refresh().catch(() => {}); // the server may be restarting
  setTimeout(keepLive, SECONDS * 1000);
}

setTimeout(keepLive, SECONDS * 1000);
