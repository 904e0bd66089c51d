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
    const isInUse = part.contains(document.activeElement) || (!selection.isCollapsed && selection.containsNode(part, true));
    if (!isInUse && !next.isEqualNode(part)) part.replaceWith(next);
  }
}

async function keepLive() {
  if (!document.hidden) await refresh().catch(() => {}); // the server may be restarting
  setTimeout(keepLive, SECONDS * 1000);
}

setTimeout(keepLive, SECONDS * 1000);
